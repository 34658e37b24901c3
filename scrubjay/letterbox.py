"""The black bars that fit a picture to a frame of another shape."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

BLACK = 24


def trim_bars(image: Image.Image) -> Image.Image:
    """Without letterbox or pillarbox bars. Opposite sides lose the same, so the middle stays."""
    bright = np.asarray(image.convert("L")) > BLACK

    def bar(lit: NDArray[np.floating]) -> int:
        inside = np.flatnonzero(lit > 0.01)
        width = min(inside[0], len(lit) - 1 - inside[-1]) if len(inside) else 0
        return min(int(width), math.floor(len(lit) * 0.36))  # a 9:16 picture in a 16:9 frame

    x, y = bar(bright.mean(axis=0)), bar(bright.mean(axis=1))
    return image.crop((x, y, image.width - x, image.height - y))
