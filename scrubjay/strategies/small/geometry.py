"""What boxes say of counts, sides and directions, which a small vision model mostly guesses."""

import re
from collections.abc import Sequence
from statistics import median_high

import numpy as np
from PIL.Image import Image

from scrubjay.evidence import Evidence
from scrubjay.language.options import heading, number
from scrubjay.records import Box, Floats
from scrubjay.strategies.case import Case

COUNT_ODDS = 2.0  # what a count from the detector adds to that option's log-odds
SIDE_ODDS = 4.0
CLEAR_OFFSET = 0.12  # of the frame: this far to one side is plainly on that side
CLEAR_GROWTH = 1.5  # in area
PART = 0.55  # of the frame's width or height, for "on the left"
_NAMED_PART = re.compile(
    r"\b(?:on|at|in|to) the (?:far |very )?((?:(?:top|upper|bottom|lower)[ -]?)?(?:left|right)|top|bottom)"
    r"(?:-hand)?\b(?! (?:hand|arm|foot|leg|wrist|shelf|floor|answer|order)\b)",
    re.IGNORECASE,
)


def box_odds(case: Case) -> Floats | None:
    """Log-odds for each option, where the options are numbers or places."""
    detected = [e for e in case.frames if e.boxes]
    if not detected:
        return None
    numbers = [number(option) for option in case.options]
    if "count" in case.plan.facts and None not in numbers:
        count = _count(case)
        return np.array([COUNT_ODDS * (n == count) for n in numbers], np.float32)
    headings = np.array([heading(option) or (0, 0, 0) for option in case.options], np.float32)
    offset = _travel(case) if case.plan.look == "motion" else _offset(case, detected)
    if offset is None or headings.any(axis=1).sum() < 2:
        return None
    lengths = np.linalg.norm(headings, axis=1).clip(min=1)
    direction = offset / max(float(np.linalg.norm(offset)), CLEAR_OFFSET)
    return SIDE_ODDS * (headings @ direction) / lengths


def in_words(case: Case) -> str | None:
    """The answer to an open question on a count or a direction."""
    if "count" in case.plan.facts and (count := _count(case)):
        return str(count)
    offset = _travel(case) if case.plan.look == "motion" else None
    if offset is None or np.abs(offset).max() < CLEAR_OFFSET:
        return None
    axis = int(np.abs(offset).argmax())
    words = (("To the left", "To the right"), ("Up", "Down"), ("Away", "Closer"))
    return words[axis][bool(offset[axis] > 0)]


def _count(case: Case) -> int:
    """At once: never added up across frames."""
    return median_high([len(_of(e, case.plan.objects[0])) for e in case.frames if e.boxes] or [0])


def _travel(case: Case) -> Floats | None:
    """How far the plan's object moves right, down and nearer, from the first frame to the last."""
    frames = sorted(case.frames, key=lambda e: e.start_s)
    path = [
        boxes[0] for e in frames if case.plan.objects and (boxes := _of(e, case.plan.objects[0]))
    ]
    if len(path) < 2:
        return None
    growth = np.log(max(path[-1].area, 1e-6) / max(path[0].area, 1e-6)) / np.log(CLEAR_GROWTH)
    return np.array(
        [*np.subtract(path[-1].centre, path[0].centre), CLEAR_OFFSET * growth], np.float32
    )


def named_part(question: str, image: Image) -> Image | None:
    """The side or corner of the picture that the question points at."""
    named = _NAMED_PART.findall(question)
    if len(named) != 1:
        return None
    x, y, _ = heading(named[0]) or (0, 0, 0)
    (left, right), (top, bottom) = ({-1: (0, PART), 0: (0, 1), 1: (1 - PART, 1)}[v] for v in (x, y))
    width, height = image.size
    return image.crop((left * width, top * height, right * width, bottom * height))


def _offset(case: Case, detected: Sequence[Evidence]) -> Floats | None:
    """From the second object, or else the middle of the frame, to the first."""
    for frame in detected:
        found = [_of(frame, name) for name in case.plan.objects[:2]]
        if all(found):
            origin = found[1][0].centre if len(found) > 1 else (0.5, 0.5)
            return np.array([*np.subtract(found[0][0].centre, origin), 0], np.float32)
    return None


def _of(frame: Evidence, name: str) -> list[Box]:
    return [box for box in frame.boxes if box.label == name]
