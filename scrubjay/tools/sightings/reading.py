"""Sightings, as the index has them at one moment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PIL.Image import Image

from scrubjay.algorithms.tracking import Point, box_at, box_of, edges_touched, size, travel
from scrubjay.evidence import Evidence
from scrubjay.index.view import FRAMES, View
from scrubjay.models.registry import Models
from scrubjay.records import Box, Floats, Record, Span
from scrubjay.tools.sightings.kinds import VEHICLES
from scrubjay.tools.sightings.looks import clarity, colour_of, cropped, described, name_of

SIGHTINGS = "sightings"
MOVING_NEWS_S, STILL_NEWS_S = 2.0, 30.0  # how often one that is in view is recorded again
MOVED = 0.5  # in its own size
ARRIVED = 0.3  # of its greatest size: until then it is only approaching
STANDS, STAY_S = 0.15, 3.0  # a stop is slower than so many sizes a second, for so long
DISTANT, NEAREST = 0.4, 3  # of the mean size that so many of the nearest reach
AROUND_S = 600.0  # of the period, in which those are looked for
DIAGONAL = 0.5  # the lesser part of a heading is named from this share of the greater


@dataclass(frozen=True, eq=False)
class Sighting:
    """One thing's time in view."""

    label: str
    path: list[Point]
    start_s: float
    end_s: float
    has_left: bool
    stored: Floats | None  # its best crop's embedding, once it is over
    view: View
    models: Models

    @classmethod
    def of(cls, record: Record, view: View, models: Models) -> "Sighting":
        data, end_s = record.data, record.end_s
        if not record.text:  # it was in view at the last news, and leaving would have been news
            end_s = min(view.now_s, end_s + STILL_NEWS_S + MOVING_NEWS_S)
        has_left = data.get("left", False)
        return cls(
            data["label"],
            data["path"],
            record.start_s,
            end_s,
            has_left,
            record.vector,
            view,
            models,
        )

    @property
    def length_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def has_moved(self) -> bool:
        return travel(self.path) > MOVED

    @property
    def is_vehicle(self) -> bool:
        return self.name in VEHICLES

    @property
    def is_active(self) -> bool:
        return self.has_moved or not self.is_vehicle

    @cached_property
    def size(self) -> float:
        return max(size(box_of(point)) for point in self.path)

    @property
    def pace(self) -> float:
        """Its mean speed, in its own sizes a second."""
        first, last = box_of(self.path[0]), box_of(self.path[-1])
        return math.dist(first.centre, last.centre) / self.size / max(self.length_s, 1.0)

    @property
    def came_s(self) -> float:
        near = (point[0] for point in self.path if size(box_of(point)) >= ARRIVED * self.size)
        return min(max(next(near), self.start_s), self.end_s)

    @property
    def nearest_s(self) -> float:
        return max(self.path, key=lambda point: box_of(point).area)[0]

    @property
    def stop(self) -> Span | None:
        """Its longest stand in one place, if it made one."""
        times_s = np.arange(self.came_s, self.end_s, 1.0)
        boxes = [box_at(self.path, time_s) for time_s in times_s]
        longest, since = Span(0.0, 0.0), 0
        for i in range(1, len(boxes)):
            if math.dist(boxes[i].centre, boxes[i - 1].centre) > STANDS * size(boxes[i]):
                since = i
            elif i - since > longest.end_s - longest.start_s:
                longest = Span(float(times_s[since]), float(times_s[i]))
        return longest if longest.end_s - longest.start_s >= STAY_S else None

    def heading(self, *, leaving: bool = False) -> str:
        """Where it went, in the picture. With `leaving`, since its stop."""
        from_s = stop.end_s if leaving and (stop := self.stop) else self.start_s
        first, last = box_at(self.path, from_s), box_of(self.path[-1])
        across, down = np.subtract(last.centre, first.centre)
        ways = {
            "to the right" if across > 0 else "to the left": abs(across),
            "down the picture" if down > 0 else "up the picture": abs(down),
        }
        most = max(ways.values())
        named = [way for way in sorted(ways, key=lambda w: -ways[w]) if ways[way] > DIAGONAL * most]
        whole = [box for point in self.path if not edges_touched(box := box_of(point))]
        growth = size(whole[-1]) / size(whole[0]) if whole and not leaving else 1.0
        nearing = ["toward the camera"] * (growth > 1.5) + ["away from the camera"] * (
            growth < 0.67
        )
        return ", ".join([*nearing, " and ".join(named) or "out of view"])

    @cached_property
    def frame_s(self) -> float:
        """The stored frame that shows it best."""
        best_s = max(self.path, key=lambda point: clarity(box_of(point)))[0]
        near = self.view.records(FRAMES, Span(best_s - 2, best_s + 2))
        times_s = [r.start_s for r in near if self.path[0][0] <= r.start_s <= self.path[-1][0]]
        return max(times_s, key=lambda time_s: clarity(box_at(self.path, time_s)), default=best_s)

    @property
    def box(self) -> Box:
        """In that frame."""
        return box_at(self.path, self.frame_s, self.label)

    @property
    def crop(self) -> Image:
        return cropped(self.view.frame(self.frame_s).image, self.box)

    @cached_property
    def vector(self) -> Floats:
        if self.stored is not None:
            return self.stored
        return self.models.image_embedding.embed_images([self.crop])[0]

    @cached_property
    def name(self) -> str | None:
        """None if it has turned out to be scenery."""
        if self.stored is not None or self.label in ("person", "car"):
            return self.label
        return name_of(self.label, self.vector, self.models)

    @cached_property
    def colour(self) -> str:
        return colour_of(self.name or self.label, self.vector, self.models)

    @property
    def description(self) -> str:
        return described(self.name or self.label, self.colour)

    def during(self, span: Span) -> "Sighting":
        return replace(self, start_s=span.start_s, end_s=span.end_s)

    def as_evidence(self, score: float = 1.0) -> Evidence:
        box = self.box._replace(label=self.name or self.label)
        return Evidence(
            start_s=self.came_s, end_s=self.end_s, text=self.description, track=SIGHTINGS,
            score=score, frame_s=self.frame_s, boxes=[box],
        )  # fmt: skip


def sightings_in(view: View, models: Models, span: Span) -> list[Sighting]:
    """Those in view during a span, in the order that they came."""
    reach = Span(span.start_s - STILL_NEWS_S - MOVING_NEWS_S, span.end_s)
    records = sorted(view.records(SIGHTINGS, reach), key=lambda record: record.known_s or 0.0)
    latest = {(record.data["number"], record.data["path"][0][0]): record for record in records}
    found = [
        Sighting.of(record, view, models) for record in latest.values() if record.data["label"]
    ]
    return sorted((s for s in found if s.end_s >= span.start_s and s.name), key=lambda s: s.came_s)


def without_distant(
    view: View, models: Models, span: Span, sightings: Sequence[Sighting]
) -> list[Sighting]:
    """Without the traffic that stays in the distance."""
    if not any(sighting.is_vehicle for sighting in sightings):
        return list(sightings)
    around = sightings_in(view, models, Span(span.start_s - AROUND_S, span.end_s + AROUND_S))
    sizes = [s.size for s in around if s.is_vehicle and s.is_active]
    least = DISTANT * np.mean(sorted(sizes)[-NEAREST:]) if sizes else 0.0
    return [s for s in sightings if s.size >= least or not s.is_vehicle]
