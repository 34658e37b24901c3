"""What an index holds. Times are seconds from the start of playback, and spans are half-open."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

Floats = NDArray[np.float32]

OPEN = math.inf
SAMPLE_RATE = 16_000  # what Whisper and its voice detector take


class Span(NamedTuple):
    start_s: float
    end_s: float


EVERYTHING = Span(0.0, math.inf)


class Word(NamedTuple):
    start_s: float
    end_s: float
    text: str  # with the space before it, in languages that use one


class Box(NamedTuple):
    """A labelled rectangle, in fractions of the frame's width and height."""

    label: str
    left: float
    top: float
    right: float
    bottom: float
    score: float = 1.0

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def shared_area(self, other: "Box") -> float:
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(width, 0) * max(height, 0)

    def iou(self, other: "Box") -> float:
        shared = self.shared_area(other)
        return shared / max(self.area + other.area - shared, 1e-12)


@dataclass(frozen=True, slots=True, eq=False)
class Record:
    """A span on a track.

    A record with no end lasts until the track's next one. Repeating its text extends it, and an
    empty record only ends it. `known_s` is the first moment at which it could have been known;
    left out, it is the time of the input that the tool had reached.
    """

    start_s: float
    end_s: float = OPEN
    text: str = ""
    vector: Floats | None = None
    words: tuple[Word, ...] = ()
    boxes: tuple[Box, ...] = ()
    data: dict[str, Any] = field(default_factory=dict)
    jpeg: bytes | None = None
    known_s: float | None = None

    @property
    def span(self) -> Span:
        return Span(self.start_s, self.end_s)

    def until(self, time_s: float) -> "Record":
        """With an end, if it is still open."""
        return replace(self, end_s=max(time_s, self.start_s)) if self.end_s == OPEN else self

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.boxes or self.data or self.jpeg) and self.vector is None


class Frame(NamedTuple):
    time_s: float
    image: Image


class Sound(NamedTuple):
    """Mono audio at `SAMPLE_RATE`."""

    start_s: float
    samples: Floats

    @property
    def end_s(self) -> float:
        return self.start_s + len(self.samples) / SAMPLE_RATE


def vectors(records: list[Record]) -> Floats:
    """The records' vectors, one a row."""
    return np.stack([record.vector for record in records if record.vector is not None])
