"""The text on a screen, kept up to date by reading only what changed."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np
from PIL.Image import Image

from scrubjay.media.picture import changed_pixels
from scrubjay.models.roles import TextSpotter
from scrubjay.records import Box, Floats
from scrubjay.text import terms

STILL_SIDE, MOVING_SIDE = 1280, 512  # at most, for finding lines; they are read at full size
MIN_SIDE = 480
INK = 48  # levels; text changes a pixel by more than compression does
MIN_INK_PIXELS = 8
MARGIN = 24  # pixels searched around a change
MIN_CONFIDENCE = 0.75
SAME_PLACE = 0.6
MAX_LINES = 300


def reread(
    spotter: TextSpotter,
    image: Image,
    before: Image | None,
    lines: Sequence[Box],
    *,
    moving: bool,
) -> list[Box]:
    """The lines in `image`, given those in `before`. An unreadable line has an empty label."""
    width, height = image.size
    if before is None or before.size != image.size:
        changed, lines = np.ones((height, width), bool), []
    else:
        changed = changed_pixels(np.asarray(before.convert("L")), np.asarray(image.convert("L")), INK)
    if np.count_nonzero(changed) < MIN_INK_PIXELS:
        return list(lines)

    def unchanged(box: Box) -> bool:
        rows = slice(int(box.top * height), int(box.bottom * height))
        columns = slice(int(box.left * width), int(box.right * width))
        return np.count_nonzero(changed[rows, columns]) < MIN_INK_PIXELS

    top, bottom = _band(np.flatnonzero(changed.any(axis=1)), lines, height)
    longest = max(width, height)
    scale = min(max(longest, MIN_SIDE), MOVING_SIDE if moving else STILL_SIDE) / longest
    found = spotter.find(image.crop((0, top, width, bottom)), scale)[:MAX_LINES]
    kept = [line for line in lines if not top <= line.centre[1] * height < bottom]
    fresh: list[Floats] = []
    for corners in (corners + np.array([0, top], np.float32) for corners in found):
        box = _box(corners, image.size)
        known = next((line for line in lines if line.iou(box) > SAME_PLACE), None)
        if known and unchanged(box) and unchanged(known):
            kept.append(known)
        else:
            fresh.append(corners)
    for corners, (text, score) in zip(fresh, spotter.read(image, fresh), strict=True):
        label = text if score >= MIN_CONFIDENCE and terms(text) else ""
        kept.append(_box(corners, image.size)._replace(label=label, score=round(score, 2)))
    return list(dict.fromkeys(kept))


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


def _band(rows: np.ndarray, lines: Sequence[Box], height: int) -> tuple[int, int]:
    """The rows that changed, widened until their edges cut no known line."""
    top, bottom = max(0, int(rows[0]) - MARGIN), min(height, int(rows[-1]) + MARGIN)
    for line in sorted(lines, key=lambda box: -box.top):
        if line.top * height < top < line.bottom * height:
            top = max(0, int(line.top * height) - 2)
    for line in sorted(lines, key=lambda box: box.bottom):
        if line.top * height < bottom < line.bottom * height:
            bottom = min(height, int(line.bottom * height) + 2)
    return top, bottom


def _box(corners: Floats, size: tuple[int, int]) -> Box:
    edges = np.concatenate([corners.min(axis=0) / size, corners.max(axis=0) / size])
    return Box("", *edges.astype(float).round(4).tolist())
