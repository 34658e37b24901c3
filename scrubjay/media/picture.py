"""Pixels: a decoded frame as a player shows it, and how much two pictures differ."""

import io
import math
import threading
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]

THUMBNAIL_SIZE = (480, 272)  # fine enough to see one character change on a 1080p screen
THUMBNAIL_BYTES = math.prod(THUMBNAIL_SIZE) * 3 // 2
HD_SIDE = 1920
# A screen with more pixels than 4K draws its text larger, so it can be scaled down to that.
MAX_TEXT_PIXELS = 3840 * 2160
NOISE = 20  # levels out of 255 that compression and sensors move a pixel by
_HDR_TRANSFERS = (16, 18)  # PQ and HLG
_BT709 = 1


class Scalers:
    """swscale contexts are slow to make, so a stream keeps one for each use."""

    def __init__(self) -> None:
        self.thumbnail = VideoReformatter()
        self.image = VideoReformatter()
        self.lock = threading.Lock()  # each tool that reads the picture has its own thread


@dataclass(eq=False)
class Picture:
    """A decoded frame, converted only as far as someone asks."""

    frame: av.VideoFrame
    scalers: Scalers
    pixel_aspect: Fraction = Fraction(1)

    @cached_property
    def thumbnail(self) -> Pixels:
        """Luma with the chroma planes under it, for comparing."""
        size = THUMBNAIL_SIZE
        if self._is_large:  # a character must cover as many of its pixels as at 1080p
            scale = self._text_scale * THUMBNAIL_SIZE[0] / HD_SIDE
            width, height = (4 * math.ceil(side * scale / 4) for side in self._size)
            size = width, height
        with self.scalers.lock:
            small = self.scalers.thumbnail.reformat(
                self.frame, *size, "yuv420p", interpolation="AREA", threads=1
            )
        return np.array(small.to_ndarray(), np.uint8)

    def glance(self, size: tuple[int, int]) -> Pixels:
        """Upright, in colour and very small, for finding motion."""
        pixels = cv2.cvtColor(self.thumbnail, cv2.COLOR_YUV2RGB_I420)
        upright = np.rot90(pixels, round(self.frame.rotation / 90))
        return np.asarray(cv2.resize(upright, size, interpolation=cv2.INTER_AREA), np.uint8)

    @property
    def legible_side(self) -> int:
        """The longest side at which a screen's ordinary text can still be read."""
        return round(max(self._size) * self._text_scale) if self._is_large else HD_SIDE

    @property
    def _size(self) -> tuple[int, int]:
        return self.frame.width, self.frame.height

    @property
    def _is_large(self) -> bool:
        return max(self._size) > HD_SIDE

    @property
    def _text_scale(self) -> float:
        return min(1.0, math.sqrt(MAX_TEXT_PIXELS / math.prod(self._size)))

    @property
    def is_plain(self) -> bool:
        """Whether a player shows the frame just as it is."""
        frame = self.frame
        altered = frame.rotation or frame.interlaced_frame or frame.color_trc in _HDR_TRANSFERS
        return not altered and self.pixel_aspect == 1

    def image(self, max_side: int) -> Image.Image:
        """Upright, with square pixels and standard dynamic range."""
        frame = self.frame
        width, height = float(frame.width * self.pixel_aspect), frame.height
        scale = min(1.0, max_side / max(width, height))
        size = max(1, round(width * scale)), max(1, round(height * scale))
        sdr = _BT709 if frame.color_trc in _HDR_TRANSFERS else None
        with self.scalers.lock:
            image = self.scalers.image.reformat(
                frame, *size, "rgb24", interpolation="BICUBIC", threads=1,
                dst_color_trc=sdr, dst_color_primaries=sdr,
            ).to_image()  # fmt: skip
        if frame.interlaced_frame:  # blend the two fields, or moving edges look like combs
            image = image.reduce((1, 2)).resize(size)
        return image.rotate(frame.rotation, expand=True) if frame.rotation else image


def changed_pixels(before: Pixels, after: Pixels, noise: int = NOISE) -> NDArray[np.bool_]:
    return cv2.absdiff(before, after) > noise


def change(before: Pixels, after: Pixels) -> float:
    """The share of pixels that differ by more than noise."""
    if before is after:
        return 0.0
    if before.shape != after.shape:
        return 1.0
    return int(np.count_nonzero(changed_pixels(before, after))) / after.size


def to_jpeg(image: Image.Image, quality: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()
