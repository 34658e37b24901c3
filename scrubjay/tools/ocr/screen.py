"""The text on a screen, kept up to date by reading only what changed."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import cv2
import numpy as np
from PIL.Image import Image

from scrubjay.media.picture import HD_SIDE, Pixels, changed_pixels
from scrubjay.models.roles import TextSpotter
from scrubjay.records import Box, Floats
from scrubjay.text import terms
from scrubjay.tools.ocr.tiles import find_in_tiles

# Lines are found on a smaller picture, and read at full size.
STILL_SCALE, STILL_SIDE, BUSY_SIDE = 0.75, 1280, 512
MIN_SIDE = 480
INK = 48  # levels; text changes a pixel by more than compression does
MIN_INK_PIXELS = 8
MARGIN = 24  # pixels searched around a change
SLACK = 4  # pixels by which two findings of one line differ
MIN_CONFIDENCE = 0.75
SAME_PLACE = 0.6
MAX_LINES, MAX_LARGE_LINES = 300, 1200


def reread(
    spotter: TextSpotter, image: Image, before: Image | None, lines: Sequence[Box], *, busy: bool
) -> list[Box]:
    """The lines in `image`, given those in `before`. An unreadable line has an empty label."""
    width, height = image.size
    if before is None or before.size != image.size:
        changed, lines = np.ones((height, width), bool), []
    else:
        old, new = (np.asarray(picture.convert("L")) for picture in (before, image))
        changed = changed_pixels(old, new, INK)

    def unchanged(box: Box) -> bool:
        return int(np.count_nonzero(_cut(changed, box))) < MIN_INK_PIXELS

    longest = max(width, height)
    side = BUSY_SIDE if busy else min(STILL_SCALE * longest, STILL_SIDE)
    scale = max(side, MIN_SIDE) / longest
    large = longest > HD_SIDE  # such a screen has more text, in letters of the same size
    kept = [line for line in lines if unchanged(line)]
    fresh: list[Floats] = []
    for region in _regions(changed, lines):
        part = image.crop(region)
        for corners in find_in_tiles(spotter, part) if large else spotter.find(part, scale):
            corners = corners + np.array(region[:2], np.float32)
            box = _box(corners, image.size)
            covered = [k for k in kept if k.shared_area(box) > SAME_PLACE * min(k.area, box.area)]
            if covered and unchanged(box):
                continue
            kept = [line for line in kept if line not in covered]
            if same := next((line for line in lines if _moved(line, old, box, new)), None):
                kept.append(box._replace(label=same.label, score=same.score))
            else:
                fresh.append(corners)
    fresh = fresh[: MAX_LARGE_LINES if large else MAX_LINES]
    for corners, (text, score) in zip(fresh, spotter.read(image, fresh), strict=True):
        label = text if score >= MIN_CONFIDENCE and terms(text) else ""
        kept.append(_box(corners, image.size)._replace(label=label, score=round(score, 2)))
    return kept


def as_text(lines: Sequence[Box]) -> str:
    """Rows from the top, each from the left. A lone character is a shape more often than text."""
    rows: list[list[Box]] = []
    for line in sorted((line for line in lines if line.label), key=lambda box: box.centre[1]):
        first = rows[-1][0] if rows else None
        if first and line.centre[1] - first.centre[1] < (first.bottom - first.top) / 2:
            rows[-1].append(line)
        else:
            rows.append([line])
    if not any(len(line.label) > 1 for row in rows for line in row):
        return ""
    return "\n".join(" ".join(b.label for b in sorted(row, key=lambda b: b.left)) for row in rows)


def same_text(one: str, other: str, *, moving: bool) -> bool:
    """On moving footage a letter or two is misread from frame to frame. Digits always count."""
    one, other = ("".join(text.split()) for text in (one, other))
    if not moving or [c for c in one if c.isdigit()] != [c for c in other if c.isdigit()]:
        return one == other
    return SequenceMatcher(None, one.lower(), other.lower()).ratio() > 0.95


def _regions(changed: np.ndarray, lines: Sequence[Box]) -> Iterator[tuple[int, int, int, int]]:
    """Rectangles around what changed, which cut no known line and do not overlap."""
    height, width = changed.shape
    edges = np.array([line[1:5] for line in lines]).reshape(-1, 4) * [width, height, width, height]
    boxes = np.clip(edges, 0, None).astype(int).tolist()
    wanted = changed.copy()
    for left, top, right, bottom in boxes:
        if np.count_nonzero(changed[top:bottom, left:right]) >= MIN_INK_PIXELS:
            wanted[top:bottom, left:right] = True
    rows = np.flatnonzero(wanted.any(axis=1))
    for band in np.split(rows, np.flatnonzero(np.diff(rows) > 2 * MARGIN) + 1):
        if not len(band) or np.count_nonzero(changed[band[0] : band[-1] + 1]) < MIN_INK_PIXELS:
            continue
        top, bottom = int(band[0]), int(band[-1]) + 1
        columns = np.flatnonzero(wanted[top:bottom].any(axis=0))
        left, right = int(columns[0]) - MARGIN, int(columns[-1]) + MARGIN
        for line in boxes:  # a line that grew is found whole
            if line[1] < bottom and line[3] > top and line[0] < right and line[2] > left:
                left, right = min(left, line[0] - MARGIN), max(right, line[2] + MARGIN)
        yield max(left, 0), max(top - MARGIN, 0), min(right, width), min(bottom + MARGIN, height)


def _moved(line: Box, old: Pixels, box: Box, new: Pixels) -> bool:
    """Whether a box holds the very pixels that a line had, as after scrolling."""
    was, now = _cut(old, line), _cut(new, box)
    if not was.size or np.abs(np.subtract(was.shape, now.shape)).max() > SLACK:
        return False
    around = _cut(new, box, SLACK)
    if np.less(around.shape, was.shape).any():
        return False
    x, y = cv2.minMaxLoc(cv2.matchTemplate(around, was, cv2.TM_SQDIFF))[2]
    aligned = around[y : y + was.shape[0], x : x + was.shape[1]]
    return int(np.count_nonzero(changed_pixels(was, aligned, INK))) < MIN_INK_PIXELS / 2


def _cut(pixels: np.ndarray, box: Box, margin: int = 0) -> np.ndarray:
    height, width = pixels.shape
    top, left = max(0, int(box.top * height) - margin), max(0, int(box.left * width) - margin)
    return pixels[top : int(box.bottom * height) + margin, left : int(box.right * width) + margin]


def _box(corners: Floats, size: tuple[int, int]) -> Box:
    edges = np.concatenate([corners.min(axis=0) / size, corners.max(axis=0) / size])
    return Box("", *edges.astype(float).round(4).tolist())
