"""Following what moves: motion says when to look, and the detector says what is there."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from scrubjay.algorithms.motion import SIZE, Mask, Pixels, blobs, inside, moved
from scrubjay.algorithms.tracking import (
    SURE,
    Detection,
    Tracklet,
    edges_touched,
    matched,
    travel,
    widened,
)
from scrubjay.records import Box, Floats
from scrubjay.tools.sightings.kinds import KNOWN, THING, VEHICLES

CUT = 0.5  # the share of pixels that change between two looks
STIRS, LOOMS = 8, 60  # pixels that are worth a look, and that are worth one at once
MOVING = 0.04  # the share of a box's pixels
SMALL = 0.008  # of the picture: so far away that it does not set the pace
FASTEST_S, SLOWEST_S = 0.25, 1.0  # between two looks by the detector, while anything moves
STRIDE = 0.35  # how far a thing may go between them, in its own size
CLUTTER, CLUTTER_FADES_S = 3.0, 300.0  # looks in vain, after which a spot's motion is ignored
COVERED = 0.75  # the share of a box inside another, from which it is part of that one
CERTAIN = 0.85  # the mean score from which a thing need not move to count
TRAVELS = 0.7  # in its own size


@dataclass
class Follower:
    before: Pixels | None = None  # the last look
    searched: Pixels | None = None  # the last look that the detector saw
    searched_s: float = -SLOWEST_S
    clutter: Floats = field(default_factory=lambda: np.zeros(SIZE[::-1], np.float32))
    tracklets: list[Tracklet] = field(default_factory=list)
    begun: int = 0

    def step(self, time_s: float, glance: Pixels, find: Callable[[], list[Box]]) -> list[Tracklet]:
        """Takes the next look, and gives the tracklets that have ended."""
        ended: list[Tracklet] = []
        if self.before is not None and moved(self.before, glance).mean() > CUT:
            ended, self.tracklets, self.searched = self.tracklets, [], None
            self.clutter[:] = 0
        self.before = glance
        motion = (
            np.zeros(SIZE[::-1], bool) if self.searched is None else moved(self.searched, glance)
        )
        if time_s - self.searched_s >= self._wait_s(motion & (self.clutter < CLUTTER)):
            self._search(time_s, glance, motion, find())
        for tracklet in self.tracklets:
            if not tracklet.is_missing and inside(motion, tracklet.box).mean() < MOVING:
                tracklet.seen_s = time_s
        ended += [tracklet for tracklet in self.tracklets if tracklet.is_lost(time_s)]
        self.tracklets = [tracklet for tracklet in self.tracklets if not tracklet.is_lost(time_s)]
        return ended

    def _wait_s(self, motion: Mask) -> float:
        """How long after the detector's last look its next is due."""
        near = [t for t in self.tracklets if t.box.area > SMALL]
        if self.searched is None or any(
            t.hits < _hits_needed(t) and t.label in KNOWN and not t.is_missing for t in near
        ):
            return FASTEST_S
        if motion.sum() < STIRS or not blobs(motion, STIRS):
            return np.inf
        unexplained = motion.copy()
        for tracklet in self.tracklets:
            if tracklet.label in KNOWN or is_confirmed(tracklet):
                inside(unexplained, widened(tracklet.box))[:] = False
        if blobs(unexplained, LOOMS):
            return FASTEST_S
        speeds = [t.speed for t in near]
        return float(np.clip(STRIDE / max([1e-3, *speeds]) - FASTEST_S / 2, FASTEST_S, SLOWEST_S))

    def _search(self, time_s: float, glance: Pixels, motion: Mask, boxes: list[Box]) -> None:
        found = [
            Detection(
                box,
                (inside(glance, widened(box, -0.2)).mean(axis=(0, 1)) / 255).tolist(),
                bool(inside(motion, box).mean() >= MOVING),
                box.label in KNOWN,
            )
            for box in _distinct(boxes, motion & (self.clutter < CLUTTER))
        ]
        owners = matched(self.tracklets, found, time_s)
        for tracklet in self.tracklets:
            # A detector loses sight of a still thing now and then, but it cannot have gone.
            is_still = tracklet.hits > 1 and inside(motion, tracklet.box).mean() < MOVING
            tracklet.is_missing |= not is_still
        for i, detection in enumerate(found):
            box = detection.box
            if i not in owners and (box.score >= SURE or box.label not in KNOWN):
                self.begun += 1
                owners[i] = Tracklet(self.begun, [], list(detection.colour), time_s)
                owners[i].was_there = self.searched is None
                self.tracklets.append(owners[i])
            if i in owners:
                owners[i].add(time_s, detection)
        in_vain = motion.copy()
        for tracklet in filter(is_confirmed, self.tracklets):
            inside(in_vain, widened(tracklet.box))[:] = False
        fading = np.exp((self.searched_s - time_s) / CLUTTER_FADES_S, dtype=np.float32)
        self.clutter = self.clutter * fading + in_vain
        self.searched, self.searched_s = glance, time_s


def is_confirmed(tracklet: Tracklet) -> bool:
    """Whether it is surely a thing, and no mistake of the detector's or part of the furniture."""
    score = sum(tracklet.votes.values()) / tracklet.hits
    if tracklet.label in KNOWN and score > CERTAIN:
        # A scene may have only one picture, as when frames are pushed.
        return tracklet.was_there or tracklet.hits >= _hits_needed(tracklet)
    return tracklet.moving_hits > _hits_needed(tracklet) and travel(tracklet.path) > TRAVELS


def _hits_needed(tracklet: Tracklet) -> int:
    """At the edge, it may be only the heel of one who is leaving."""
    return 4 if edges_touched(tracklet.box) else 2


def _distinct(boxes: list[Box], motion: Mask) -> list[Box]:
    """One box for each thing that can move, and one for any large motion that has none."""
    kept: list[Box] = []
    movers = [box for box in boxes if box.label in KNOWN or inside(motion, box).mean() > 3 * MOVING]
    for box in sorted(movers, key=lambda box: (box.label not in KNOWN, -box.score)):
        if box.area < CUT or (box.label in KNOWN and box.label not in VEHICLES):
            kept += [box] * (not any(_is_part_of(box, other) for other in kept))
    kept = [box for box in kept if not any(_drives(box, other) for other in kept)]
    unseen = [
        blob._replace(label=THING, score=SURE / 2)
        for blob in blobs(motion, 2 * LOOMS)
        if not any(widened(box).shared_area(blob) for box in kept)
    ]
    return kept + unseen


def _is_part_of(box: Box, other: Box) -> bool:
    if box.label not in KNOWN:  # what a person carries, or stands before
        return box.shared_area(other) > 0.3 * min(box.area, other.area)
    is_alike = box.label == other.label or {box.label, other.label} <= VEHICLES
    is_within = box.shared_area(other) > COVERED * min(box.area, other.area)
    return is_alike and (box.iou(other) > 0.6 or (is_within and box.score < CERTAIN))


def _drives(box: Box, other: Box) -> bool:
    is_within = box.shared_area(other) > COVERED * box.area and box.area < 0.15 * other.area
    return is_within and box.label == "person" and other.label in ("car", "truck", "bus")
