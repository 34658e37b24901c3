"""Reading several frames at once, for a machine with many cores.

Each frame's reading depends on the lines of the one before. So each is first read on its own
thread as if there were none, and the reading in order then finds most of its work done. It gives
exactly what it would have given alone.
"""

from collections.abc import Sequence

from PIL.Image import Image

from scrubjay.models.roles import TextSpotter
from scrubjay.records import Floats


class Remembering:
    """A spotter for one frame, which does nothing twice."""

    def __init__(self, spotter: TextSpotter) -> None:
        self._spotter = spotter
        self._found: dict[object, list[Floats]] = {}
        self._read: dict[bytes, tuple[str, float]] = {}

    def find(self, image: Image, scale: float) -> list[Floats]:
        if (key := (image.size, scale, image.tobytes())) not in self._found:
            self._found[key] = self._spotter.find(image, scale)
        return self._found[key]

    def read(self, image: Image, lines: Sequence[Floats]) -> list[tuple[str, float]]:
        new = {line.tobytes(): line for line in lines if line.tobytes() not in self._read}
        self._read.update(zip(new, self._spotter.read(image, list(new.values())), strict=True))
        return [self._read[line.tobytes()] for line in lines]
