"""Linking boxes over time, by ByteTrack's two rounds: sure detections first, then doubtful ones.

Detections come at most four times a second, when a near car has moved by its own width. So boxes
are matched by their distance in their own sizes and by their colour, and not by their overlap.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from scrubjay.records import Box

SURE = 0.6  # the score from which a detection may begin a track
MAX_COST = 1.5
JITTER = 0.25  # how far a still thing's box may stray, in its own size
RESIZING, RECOLOURING, RELABELLING = 0.4, 2.0, 0.3  # what each adds to the cost of a match
LOST_S, LEFT_S = 3.0, 0.7  # how long a track waits when it is hidden, and at the picture's edge
FORESIGHT_S = 1.0  # a track that is hidden is not expected to go on for longer
WAKE_S = 1.5
EDGE = 0.02
MAX_POINTS = 32

Point = list[float]  # a time, and a box's left, top, right and bottom


class Detection(NamedTuple):
    box: Box
    colour: Sequence[float]  # its mean red, green and blue, from 0 to 1
    is_moving: bool
    is_named: bool  # if not, it is only a sign that something has moved there


@dataclass
class Tracklet:
    """One thing, followed. It holds only JSON, so that tracking can resume after a crash."""

    number: int
    path: list[Point]
    colour: list[float]
    seen_s: float  # when it was last known to be there
    votes: dict[str, float] = field(default_factory=dict)  # the sum of its scores, by label
    hits: int = 0
    moving_hits: int = 0
    is_missing: bool = False
    was_there: bool = False  # in the scene's first picture
    named_s: float = -1.0  # when the detector last found it

    @property
    def label(self) -> str:
        return max(self.votes, key=lambda label: self.votes[label])

    @property
    def box(self) -> Box:
        return box_of(self.path[-1], self.label)

    @property
    def velocity(self) -> np.ndarray:
        """Of each edge, in frames a second."""
        if len(self.path) < 2:
            return np.zeros(4)
        step = np.subtract(self.path[-1], self.path[-2])
        return step[1:] / step[0]

    @property
    def speed(self) -> float:
        """In its own sizes a second."""
        across, down = (self.velocity[:2] + self.velocity[2:]) / 2
        return math.hypot(across, down) / size(self.box)

    def expected(self, time_s: float) -> Box:
        ahead_s = min(time_s - self.seen_s, FORESIGHT_S)
        shift = np.tile((self.velocity[:2] + self.velocity[2:]) / 2, 2) * ahead_s
        return box_of([time_s, *(self.path[-1][1:] + shift)], self.label)

    def is_lost(self, time_s: float) -> bool:
        patience_s = LEFT_S if edges_touched(self.box) or self.hits < 2 else LOST_S
        return self.is_missing and time_s - self.seen_s > patience_s

    def without_wake(self) -> "Tracklet":
        """Less the motion that follows a thing out of view: its shadow, and the ground laid bare."""
        if self.named_s < 0 or not 0 < self.path[-1][0] - self.named_s <= WAKE_S:
            return self
        path = [point for point in self.path if point[0] <= self.named_s]
        return replace(self, path=path, seen_s=self.named_s)

    def add(self, time_s: float, found: Detection) -> None:
        box = found.box
        if self.path and self.seen_s > self.path[-1][0] + FORESIGHT_S:  # it stood there until then
            self.path.append([self.seen_s, *self.path[-1][1:]])
        self.path = thinned([*self.path, [time_s, box.left, box.top, box.right, box.bottom]])
        if found.is_named or self.named_s < 0:
            self.colour = [(a + b) / 2 for a, b in zip(self.colour, found.colour, strict=True)]
        self.votes[box.label] = self.votes.get(box.label, 0.0) + box.score
        self.seen_s, self.is_missing = time_s, not found.is_named
        self.named_s = time_s if found.is_named else self.named_s
        self.hits += 1
        self.moving_hits += found.is_moving


def matched(
    tracklets: Sequence[Tracklet], detections: Sequence[Detection], time_s: float
) -> dict[int, Tracklet]:
    """The tracklet that each detection continues, by the detection's place in the list."""
    pairs = sorted(
        (found.box.score < SURE, cost, i, k)
        for k, tracklet in enumerate(tracklets)
        for i, found in enumerate(detections)
        if (cost := _cost(tracklet, found, time_s)) < MAX_COST
    )
    owners: dict[int, int] = {}
    for *_, i, k in pairs:
        if i not in owners and k not in owners.values():
            owners[i] = k
    return {i: tracklets[k] for i, k in owners.items()}


def _cost(tracklet: Tracklet, found: Detection, time_s: float) -> float:
    box, last = found.box, tracklet.box
    apart = min(math.dist(box.centre, where.centre) for where in (tracklet.expected(time_s), last))
    apart /= (size(box) + size(last)) / 2
    if not found.is_moving and apart > JITTER:  # nothing can have got there unseen
        return math.inf
    return (
        apart
        + RESIZING * abs(math.log(size(box) / size(last))) * 2
        + RECOLOURING * float(np.abs(np.subtract(tracklet.colour, found.colour)).mean())
        + RELABELLING * (box.label not in tracklet.votes)
    )


def thinned(path: list[Point]) -> list[Point]:
    """At most `MAX_POINTS`, without those that their neighbours best foretell."""
    while len(path) > MAX_POINTS:
        points = np.array(path)
        before, own, after = points[:-3], points[1:-2], points[2:-1]  # the last two give its speed
        shares = (own[:, :1] - before[:, :1]) / (after[:, :1] - before[:, :1])
        least = 1 + int(np.abs(before + shares * (after - before) - own).sum(axis=1).argmin())
        path = path[:least] + path[least + 1 :]
    return path


def box_at(path: Sequence[Point], time_s: float, label: str = "") -> Box:
    times_s, *edges = zip(*path, strict=True)
    return box_of([time_s, *(float(np.interp(time_s, times_s, edge)) for edge in edges)], label)


def box_of(point: Point, label: str = "") -> Box:
    _, left, top, right, bottom = point
    return Box(label, left, top, right, bottom)


def travel(path: Sequence[Point]) -> float:
    """How far it got from where it began, in its own sizes."""
    first, *others = map(box_of, path)
    gone = (math.dist(first.centre, box.centre) / max(size(first), size(box)) for box in others)
    return max(gone, default=0.0)


def size(box: Box) -> float:
    return math.sqrt(max(box.area, 1e-6))


def edges_touched(box: Box) -> int:
    return sum(gap < EDGE for gap in (box.left, box.top, 1 - box.right, 1 - box.bottom))


def widened(box: Box, share: float = 0.3) -> Box:
    across, down = share * (box.right - box.left), share * (box.bottom - box.top)
    left, top = max(box.left - across, 0.0), max(box.top - down, 0.0)
    return Box(box.label, left, top, min(box.right + across, 1.0), min(box.bottom + down, 1.0))
