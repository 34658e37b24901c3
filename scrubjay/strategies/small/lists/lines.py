"""What a list is made from, and what it is made of."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scrubjay.evidence import Evidence
from scrubjay.index.view import View
from scrubjay.records import Floats, Record, Span
from scrubjay.text import terms
from scrubjay.tooling.retrieval import SCREEN_LINES, lines_around
from scrubjay.tools.chapters.sentences import Speech

SLIDE_LINES = 6  # so few are read together, since a heading says what the rest is


class Item(NamedTuple):
    text: str
    source: Evidence


class Listed(NamedTuple):
    items: list[Item]
    is_cut: bool = False  # there were more candidates than could be checked


class Lines(NamedTuple):
    evidence: list[Evidence]  # each with the words to read as its context
    meanings: Floats

    @classmethod
    def during(cls, view: View, span: Span, others: list[Evidence]) -> "Lines":
        """`others` is evidence from tracks that are not read here, such as a user's tool's."""
        speech = Speech.during(view, span)
        shown = list(_once_each(view.records("text", span)))
        written = [Evidence.of(record, track="text", context=part) for record, part in shown]
        rows = [*speech.meanings]
        rows += [*view.text_vectors([record for record, _ in shown], "text")] if shown else []
        for other in others:
            rows += [*view.text_vectors([Record(*other.span, other.text)], other.track)]
        given = [other.but(context=other.text) for other in others]
        return cls(speech.sentences + written + given, np.array(rows, np.float32))


def _once_each(screens: list[Record]) -> Iterator[tuple[Record, str]]:
    """Of a full screen that scrolls, only what is new."""
    seen: set[str] = set()
    for record in screens:
        lines = record.text.splitlines()
        fresh = [line for line in lines if "".join(terms(line)) not in seen]
        seen.update("".join(terms(line)) for line in lines)
        fresh = lines if fresh and len(lines) <= SLIDE_LINES else fresh
        for first in range(0, len(fresh), SCREEN_LINES):
            yield record, lines_around("\n".join(fresh[first : first + SCREEN_LINES]), "")
