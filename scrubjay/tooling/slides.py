"""On-screen text as people think of it: a slide that builds up line by line is one slide."""

from collections.abc import Sequence
from dataclasses import replace

from scrubjay.records import Record
from scrubjay.text import terms

KEPT = 0.9  # the share of a screen's words that the next must still have
BLINK_S = 1.0


def whole_slides(records: Sequence[Record]) -> list[Record]:
    """Each as it finally stands, from when its first line came."""
    slides: list[Record] = []
    for record in records:
        if slides and record.start_s - slides[-1].end_s < BLINK_S:
            before = set(terms(slides[-1].text))
            if len(before & set(terms(record.text))) >= KEPT * len(before):
                record = replace(record, start_s=slides.pop().start_s)
        slides.append(record)
    return slides
