"""Finding lines of text on a large screen, a tile at a time.

Shown the whole of such a screen, the detector misses a few small lines in a wide empty space.
"""

import math
from itertools import product

import numpy as np
from PIL.Image import Image

from scrubjay.models.roles import TextSpotter
from scrubjay.records import Floats

TILE = (1280, 720)
OVERLAP = (160, 64)  # pixels, so that each word of small text is whole in some tile
MIN_CONTRAST = 24  # levels; a flatter tile holds no text
SAME_ROW = 0.6  # of the shorter piece's height


def find_in_tiles(spotter: TextSpotter, image: Image) -> list[Floats]:
    """As `spotter.find` at full size. The pieces of a line that crosses tiles are joined."""
    lines: list[Floats] = []
    for (top, bottom), (left, right) in product(
        _spans(image.height, TILE[1], OVERLAP[1]), _spans(image.width, TILE[0], OVERLAP[0])
    ):
        tile = image.crop((left, top, right, bottom))
        if np.ptp(np.asarray(tile.convert("L"))) < MIN_CONTRAST:
            continue
        for corners in spotter.find(tile, 1.0):
            corners = corners + np.array([left, top], np.float32)
            joined = _in_line_with(corners, lines)
            pieces = [line for line, joins in zip(lines, joined, strict=True) if joins]
            lines = [line for line, joins in zip(lines, joined, strict=True) if not joins]
            lines.append(_around(np.concatenate([corners, *pieces])) if pieces else corners)
    return lines


def _spans(length: int, most: int, overlap: int) -> list[tuple[int, int]]:
    count = max(1, math.ceil((length - overlap) / (most - overlap)))
    starts = [round(n * (length - overlap) / count) for n in range(count + 1)]
    return [(starts[n], starts[n + 1] + overlap) for n in range(count)]


def _in_line_with(corners: Floats, lines: list[Floats]) -> list[bool]:
    others = np.array(lines).reshape(-1, 4, 2)
    low, high, lows, highs = corners.min(0), corners.max(0), others.min(1), others.max(1)
    across, down = (np.minimum(high, highs) - np.maximum(low, lows)).T
    shorter = np.minimum(high - low, highs - lows)[:, 1]
    return ((across > 0) & (down > SAME_ROW * shorter)).tolist()


def _around(points: Floats) -> Floats:
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)
