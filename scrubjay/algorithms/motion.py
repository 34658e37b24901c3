"""Where a small picture has changed, whatever the camera's exposure and shake have done."""

import cv2
import numpy as np
from numpy.typing import NDArray

from scrubjay.records import Box

Pixels = NDArray[np.uint8]
Mask = NDArray[np.bool_]

SIZE = (160, 90)  # of the pictures that are compared
NOISE = 18  # levels out of 255
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_NEARBY = np.ones((9, 9), np.uint8)


def moved(before: Pixels, after: Pixels) -> Mask:
    """The pixels that are unlike all their neighbours were, so a shift by one is no change."""
    if cv2.absdiff(before, after).max() <= NOISE:
        return np.zeros(after.shape[:2], bool)
    gain = np.median((before[::4, ::4] + 1.0) / (after[::4, ::4] + 1.0))
    after = cv2.convertScaleAbs(after, alpha=float(gain))
    brighter = cv2.subtract(after, cv2.dilate(before, _NEIGHBOURS))
    darker = cv2.subtract(cv2.erode(before, _NEIGHBOURS), after)
    return np.asarray(cv2.max(brighter, darker).max(axis=2) > NOISE)


def blobs(mask: Mask, least_pixels: int) -> list[Box]:
    """A box around each patch of the mask. Patches that nearly touch are one."""
    joined = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_CLOSE, _NEARBY)
    _, _, patches, _ = cv2.connectedComponentsWithStats(joined)
    height, width = mask.shape
    return [
        Box("", x / width, y / height, (x + w) / width, (y + h) / height)
        for x, y, w, h, _ in patches[1:].tolist()
        if mask[y : y + h, x : x + w].sum() >= least_pixels
    ]


def inside(pixels: np.ndarray, box: Box) -> np.ndarray:
    """The part that a box covers, which is at least one pixel."""
    height, width = pixels.shape[:2]
    left, top = min(int(box.left * width), width - 1), min(int(box.top * height), height - 1)
    return pixels[top : int(box.bottom * height) + 1, left : int(box.right * width) + 1]
