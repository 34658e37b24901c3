"""Chapters and a summary. A small model's part is to pick words, not to write them."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from scrubjay.algorithms.centrality import central
from scrubjay.evidence import CHAPTERS, Evidence
from scrubjay.index.view import View
from scrubjay.models.registry import Models
from scrubjay.prompts import render
from scrubjay.records import Record, Span, vectors
from scrubjay.text import first_sentence, keywords
from scrubjay.tooling.base import Inquiry, Tool
from scrubjay.tools.chapters.outline import outline
from scrubjay.tools.embedding import EMBEDDING

TITLE_CHARACTERS = 64
SENTENCES, SUMMARY_SENTENCES = 2, 5
ENOUGH_WORDS = 5  # that carry meaning; a sentence with fewer says little alone
HEADING_SHARE = 0.4  # of a chapter, that a heading must stay up for
HEADING_HEIGHT = 0.04  # of the frame
FRAGMENT = 0.7
_ENDS = re.compile("[.?!。？！…]$")
PROMPT_SENTENCES = 60
MAX_TOKENS = {"chapter": 120, "summary": 256, "describe": 32}


class Chapters(Tool):
    name = CHAPTERS
    description = "Outlines the video in chapters, for questions about all of it."

    def gather(self, inquiry: Inquiry) -> Iterator[Evidence]:
        if inquiry.plan.look == "coverage":
            span = Span(inquiry.span.start_s, min(inquiry.span.end_s, inquiry.view.now_s))
            yield from chapters(inquiry.view, inquiry.models, span)


def chapters(view: View, models: Models, span: Span) -> list[Evidence]:
    parts = outline(view, models, span) if span.end_s > span.start_s else []
    return [_chapter(view, models, part) for part in parts]


def described(
    view: View, models: Models, parts: Sequence[Evidence], most: int | None
) -> list[Evidence]:
    """The same chapters. Those among the `most` longest that have no words get their frame's."""
    longest = sorted(parts, key=lambda part: part.start_s - part.end_s)[:most]

    def with_words(part: Evidence) -> Evidence:
        if part.text or part.key_frame_s is None or part not in longest:
            return part
        shown = _described(view, models, part.key_frame_s)
        return part.but(text=shown, lead=shown, title=_as_title(shown))

    return [with_words(part) for part in parts]


def overview(view: View, models: Models, parts: Sequence[Evidence]) -> str:
    """A few sentences on the whole."""
    parts = [part for part in parts if part.text]
    if len(parts) < 2 or not models.card("text").capable:
        longest = sorted(parts, key=lambda part: part.start_s - part.end_s)[:SUMMARY_SENTENCES]
        leads = [part.text if len(parts) == 1 else part.lead for part in parts if part in longest]
        return " ".join(dict.fromkeys(map(_as_sentence, leads)))
    return _written(view, models, "summary", parts[0].start_s, chapters=parts)


def _chapter(view: View, models: Models, span: Span) -> Evidence:
    frame_s, slide = _key_frame_s(view, span), _slide(view, span)
    heading = slide.text.partition("\n")[0] if slide else ""
    small = not models.card("text").capable
    said = _picked(view, "speech", span, SENTENCES if small else PROMPT_SENTENCES)
    shown = [first_sentence(record.text) for record in _picked(view, "caption", span, 1)]
    written = [": ".join(slide.text.splitlines()[:2])] if slide else []
    spoken = [
        _as_sentence(record.text) for record in sorted(said, key=lambda record: record.start_s)
    ]
    lead = next(iter([record.text for record in said] or written or shown), "")
    title, text = heading or lead, " ".join(spoken or written or shown)
    if not small and text:
        on_screen = slide.text if slide else ""
        reply = _written(
            view, models, "chapter", span.start_s, said=spoken, on_screen=on_screen, shown=shown
        )
        first, _, rest = reply.partition("\n")
        if rest.strip():  # else the model ignored the form, and the picked words stand
            title, text = (
                re.sub(r"(?i)^\W*(title|summary)\W*", "", t).strip(" \n#*") for t in (first, rest)
            )
    return Evidence(
        start_s=span.start_s, end_s=span.end_s, text=text, track=CHAPTERS, score=0.5,
        title=_as_title(title), lead=lead, key_frame_s=frame_s,
    )  # fmt: skip


def _as_title(text: str) -> str:
    title = _as_sentence(text).rstrip(".") if text else ""
    if len(title) > TITLE_CHARACTERS:
        return textwrap.wrap(title, TITLE_CHARACTERS - 1)[0].rstrip(",;:") + "…"
    return title


def _picked(view: View, track: str, span: Span, count: int) -> list[Record]:
    records = [
        record
        for record in view.records(track, span)
        if record.text and span.start_s <= (record.start_s + record.end_s) / 2 < span.end_s
    ]
    if not records:
        return []
    worth = [_worth(record.text) for record in records]
    return [records[i] for i in central(view.text_vectors(records, track), worth, count)]


def _worth(sentence: str) -> float:
    """How well it can stand alone."""
    whole = _ENDS.search(sentence) and not sentence[0].islower()
    return min(len(keywords(sentence)) / ENOUGH_WORDS, 1.0) * (1.0 if whole else FRAGMENT)


def _slide(view: View, span: Span) -> Record | None:
    """The text whose first line is large, and stays up for much of the chapter."""
    stays_s: defaultdict[str, float] = defaultdict(float)
    first: dict[str, Record] = {}
    for record in view.records("text", span):
        heading = record.text.partition("\n")[0]
        heights = [box.bottom - box.top for box in record.boxes if box.label in heading]
        if (
            re.search(r"[^\W\d_]{4}|[^\x00-\u2e7f]{2}", heading)
            and max(heights, default=0) > HEADING_HEIGHT
        ):
            stays_s[heading] += min(record.end_s, span.end_s) - max(record.start_s, span.start_s)
            first.setdefault(heading, record)
    least_s = HEADING_SHARE * (span.end_s - span.start_s)
    longest = max(stays_s, key=stays_s.__getitem__, default="")
    return first[longest] if stays_s[longest] > least_s else None


def _key_frame_s(view: View, span: Span) -> float | None:
    """The picture most like all the chapter's."""
    if not (records := view.records(EMBEDDING, span)):
        return None
    spans = np.clip([record.span for record in records], *span)
    pictures = vectors(records)
    likeness = pictures @ (np.diff(spans)[:, 0] @ pictures)
    return float(spans[likeness.argmax(), 0])


def _described(view: View, models: Models, time_s: float) -> str:
    def describe() -> str:
        image = view.picture(time_s)
        return first_sentence(models.vision.generate([image, ask], MAX_TOKENS["describe"]))

    ask = render("describe")
    return view.remember(time_s, ["describe", models.name("vision"), ask], describe)


def _written(view: View, models: Models, name: str, time_s: float, **values: object) -> str:
    prompt = render(name, **values)
    return view.remember_text(
        time_s,
        [models.name("text"), prompt],
        lambda: models.text.generate([prompt], MAX_TOKENS[name]),
    )


def _as_sentence(text: str) -> str:
    text = text[:1].upper() + text[1:].rstrip(",;:")
    return text if _ENDS.search(text) else f"{text}."
