"""Named parts of a camera's picture."""

import re
from pathlib import Path

import numpy as np

from scrubjay.algorithms.tracking import box_at
from scrubjay.records import Box, Span
from scrubjay.settings import Polygon, Settings
from scrubjay.tools.sightings.reading import Sighting

STEP_S = 0.25


def zone_named(text: str, video: str, settings: Settings) -> tuple[str, Polygon | None]:
    """The text without the name of one of the video's zones, and that zone."""
    zones = settings.zones.get(video) or settings.zones.get(Path(video).stem, {})
    for name in sorted(zones, key=len, reverse=True):
        rest, found = re.subn(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", "", text)
        if found:
            return rest, zones[name]
    return text, None


def stands_in(box: Box, zone: Polygon) -> bool:
    """By its feet or its wheels."""
    import cv2

    foot = box.centre[0], box.bottom - 0.05 * (box.bottom - box.top)
    return bool(cv2.pointPolygonTest(np.array(zone, np.float32), foot, measureDist=False) >= 0)


def within(sighting: Sighting, zone: Polygon, span: Span) -> Sighting | None:
    """From when it entered the zone to when it left, if it was there during the span."""
    moving_s = np.arange(sighting.start_s, sighting.path[-1][0], STEP_S).tolist()
    times_s = [
        t
        for t in [*moving_s, sighting.path[-1][0], sighting.end_s]
        if stands_in(box_at(sighting.path, t), zone)
    ]
    if not times_s or times_s[-1] < span.start_s or times_s[0] > span.end_s:
        return None
    return sighting.during(Span(times_s[0], times_s[-1]))
