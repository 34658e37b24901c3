"""Chapters and a summary. A small model's part is to pick words, not to write them."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from scrubjay.algorithms.centrality import central
from scrubjay.evidence import CHAPTERS, Evidence
from scrubjay.index.view import FRAMES, View
from scrubjay.models.registry import Models
from scrubjay.prompts import render
from scrubjay.records import Span, vectors
from scrubjay.text import first_sentence
from scrubjay.tooling.base import Inquiry, Tool
from scrubjay.tooling.confirm import description
from scrubjay.tooling.retrieval import retrieve
from scrubjay.tools.chapters.caching import stored
from scrubjay.tools.chapters.headings import Slide, slides
from scrubjay.tools.chapters.naming import as_title, numbered, titles
from scrubjay.tools.chapters.outline import TITLES, authored, outline
from scrubjay.tools.chapters.picking import Overview, picked
from scrubjay.tools.chapters.sentences import Speech, worth
from scrubjay.tools.embedding import EMBEDDING

SENTENCES, PROMPT_SENTENCES = 2, 60
AT_REST = 0.5  # the share of a chapter's time
MAX_TOKENS = {"chapter": 120, "summary": 256}


class Chapters(Tool):
    name = CHAPTERS
    description = (
        "Outlines the video in chapters, for questions about all of it, "
        "and searches the titles of the file's own chapters."
    )

    def gather(self, inquiry: Inquiry) -> Iterator[Evidence]:
        view = inquiry.view
        if inquiry.plan.look == "coverage":
            span = Span(inquiry.span.start_s, min(inquiry.span.end_s, view.now_s))
            yield from chapters(view, inquiry.models, span)
        elif view.latest(TITLES):
            for title in retrieve(inquiry, TITLES, on_screen=True):
                yield title.but(track=TITLES)


def chapters(view: View, models: Models, span: Span, *, written: bool = True) -> list[Evidence]:
    """Unless `written` is False, a capable text model writes each one's title and text."""

    def build() -> list[dict[str, object]]:
        return [part.model_dump(mode="json") for part in _chapters(view, models, span, written)]

    if span.end_s <= span.start_s:
        return []
    written = written and models.card("text").capable
    parts = stored(view, models, span, [CHAPTERS, written], build)
    return [Evidence.model_validate(part) for part in parts]


def described(
    view: View, models: Models, parts: Sequence[Evidence], most: int | None
) -> list[Evidence]:
    """The same chapters. Those among the `most` longest that have no words get their frame's."""
    longest = sorted(parts, key=lambda part: part.start_s - part.end_s)[:most]

    def with_words(part: Evidence) -> Evidence:
        if part.text or part.key_frame_s is None or part not in longest:
            return part
        shown = description(view, models, part.key_frame_s)
        return part.but(text=shown, lead=shown, title=part.title or as_title(shown))

    return numbered([with_words(part) for part in parts])


def overview(view: View, models: Models, parts: Sequence[Evidence]) -> Overview:
    """A few sentences on the period that the chapters cover."""
    if not (told := [part for part in parts if part.text]):
        return Overview("", [])
    span = Span(parts[0].start_s, parts[-1].end_s)
    if models.card("text").capable:
        if len(told) == 1:
            return Overview(told[0].text, [])
        return Overview(_written(view, models, "summary", span.start_s, chapters=told), [])

    def build() -> tuple[str, list[dict[str, object]]]:
        text, quoted = picked(Speech.during(view, span), parts, models)
        return text, [sentence.model_dump(mode="json") for sentence in quoted]

    key = ["overview", [(part.start_s, part.lead) for part in parts]]
    text, quoted = stored(view, models, span, key, build)
    return Overview(text, [Evidence.model_validate(sentence) for sentence in quoted])


def _chapters(view: View, models: Models, span: Span, written: bool) -> list[Evidence]:
    given = authored(view, span) or dict.fromkeys(outline(view, models, span), "")
    spans = list(given)
    speeches, on_screen = [Speech.during(view, own) for own in spans], slides(view, spans)
    parts = [
        _chapter(view, models, *own, is_capable=written)
        for own in zip(spans, speeches, on_screen, strict=True)
    ]
    headings = [slide.heading if slide else "" for slide in on_screen]
    made = titles(headings, speeches, [part.lead for part in parts])
    return [
        part.but(title=authors or part.title or title)
        for part, authors, title in zip(parts, given.values(), made, strict=True)
    ]


def _chapter(
    view: View, models: Models, span: Span, speech: Speech, slide: Slide | None, *, is_capable: bool
) -> Evidence:
    """It has a title only if a capable model wrote one."""
    worths = [worth(sentence) for sentence in speech.sentences]
    count = PROMPT_SENTENCES if is_capable else SENTENCES
    best = central(speech.meanings, worths, count) if worths else []
    spoken = [speech.sentences[i].context for i in sorted(best)]
    written = [": ".join(slide.lines[:2])] if slide else []
    shown = _caption(view, span)
    lead = next(iter([speech.sentences[i].context for i in best] or written or shown), "")
    title, text = "", " ".join(spoken or written or shown)
    if is_capable and text:
        on_screen = "\n".join(slide.lines) if slide else ""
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
        title=as_title(title), lead=lead, key_frame_s=_key_frame_s(view, span),
    )  # fmt: skip


def _caption(view: View, span: Span) -> list[str]:
    """The one most like all the chapter's, if it has any."""
    records = [
        record
        for record in view.records("caption", span)
        if record.text and span.start_s <= sum(record.span) / 2 < span.end_s
    ]
    best = central(view.text_vectors(records, "caption"), [1] * len(records), 1) if records else []
    return [first_sentence(records[i].text) for i in best]


def _key_frame_s(view: View, span: Span) -> float | None:
    """The picture most like all the chapter's, unless that is a scene at rest which changes."""
    if not (records := view.records(EMBEDDING, span)):
        return None
    spans = np.clip([record.span for record in records], *span)
    pictures = vectors(records)
    likeness = pictures @ (np.diff(spans)[:, 0] @ pictures)
    typical = int(likeness.argmax())
    frames = view.records(FRAMES, span)
    moving_s = [frame.start_s for frame in frames if frame.data.get("moving")]
    resting_s = sum(frame.end_s - frame.start_s for frame in frames if not frame.data.get("moving"))
    inside_s = [time_s for time_s in moving_s if time_s >= span.start_s]
    if (
        len(inside_s) > 1
        and resting_s > AT_REST * (span.end_s - span.start_s)
        and not view.records("text", span)
    ):
        return inside_s[len(inside_s) // 2]
    return float(spans[typical, 0])


def _written(view: View, models: Models, name: str, time_s: float, **values: object) -> str:
    prompt = render(name, **values)
    return view.remember_text(
        time_s,
        [models.name("text"), prompt],
        lambda: models.text.generate([prompt], MAX_TOKENS[name]),
    )
