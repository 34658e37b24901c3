"""The heading that is on screen during each chapter, if there is one."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from statistics import median
from typing import NamedTuple

from scrubjay.index.view import View
from scrubjay.records import Record, Span

HEADING_SHARE = 0.4  # of a chapter, that a heading must stay up for
HEADING_HEIGHT = 0.04  # of the frame
TOP_LINES = 4  # a heading may come after a menu or a logo
STANDS_OUT = 1.4  # times the height of the screen's usual line
SIGN_LINES = 3  # on a screen with so few, the first is the heading whatever its size
MISREAD = 0.8  # two lines that are this alike are one, read twice
_WORD = re.compile(r"[^\W\d_]{4}|[^\x00-\u2e7f]{2}")


class Slide(NamedTuple):
    heading: str
    lines: list[str]  # from the heading on


def slides(view: View, spans: Sequence[Span]) -> list[Slide | None]:
    screens = [view.records("text", span) for span in spans]
    tops = Counter(
        line
        for own in screens
        for line in {line for record in own for line in record.text.splitlines()[:TOP_LINES]}
    )
    fixed = [line for line, count in tops.items() if count > max(len(spans) / 2, 2)]
    return [_longest_up(own, span, fixed) for own, span in zip(screens, spans, strict=True)]


def _longest_up(screens: Sequence[Record], span: Span, fixed: list[str]) -> Slide | None:
    stays_s: dict[str, float] = {}
    first: dict[str, Slide] = {}
    for record in screens:
        if slide := _slide(record, fixed):
            up_s = min(record.end_s, span.end_s) - max(record.start_s, span.start_s)
            stays_s[slide.heading] = stays_s.get(slide.heading, 0.0) + up_s
            first.setdefault(slide.heading, slide)
    longest = max(stays_s, key=stays_s.__getitem__, default="")
    is_up = stays_s.get(longest, 0.0) > HEADING_SHARE * (span.end_s - span.start_s)
    return first[longest] if is_up else None


def _slide(record: Record, fixed: list[str]) -> Slide | None:
    """`fixed` are the lines that top most chapters' screens, as a menu or a banner does."""
    lines = record.text.splitlines()
    heights = [
        max((box.bottom - box.top for box in record.boxes if box.label in line), default=0.0)
        for line in lines
    ]
    large = [i for i, line in enumerate(lines[:TOP_LINES]) if heights[i] > HEADING_HEIGHT]
    large = [i for i in large if _WORD.search(lines[i])]
    own = [i for i in large if not get_close_matches(lines[i], fixed, 1, MISREAD)]
    standing_out = [i for i in large if heights[i] > STANDS_OUT * median(heights)]
    on_a_sign = large if len(lines) <= SIGN_LINES and 0 in large else []
    chosen = [i for i in own if i == 0 or i in standing_out or i in on_a_sign]
    place = next(iter(chosen or standing_out or on_a_sign), None)
    return None if place is None else Slide(lines[place], lines[place:])
