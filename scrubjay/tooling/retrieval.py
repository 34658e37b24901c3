"""Finding the records of a text track that bear on a question."""

import re
from collections.abc import Sequence

import numpy as np

from scrubjay.evidence import Evidence
from scrubjay.index.view import Hit, View
from scrubjay.models.registry import Models
from scrubjay.records import EVERYTHING, Record, Span
from scrubjay.text import is_english, keywords, terms
from scrubjay.tooling.base import Inquiry

CANDIDATES = 6  # for the cross-encoder, from each track
MAX_MENTIONS = 200
VIDEO_RAG_SIMILARITY = 0.3
IRRELEVANT = 0.1
NEARBY_S = 4.0  # sentences this close belong to one passage
SCREEN_LINES = 14  # more than this, and a passage is the lines around the best one


def retrieve(inquiry: Inquiry, track: str, *, on_screen: bool) -> list[Evidence]:
    plan, view, span, models = inquiry.plan, inquiry.view, inquiry.span, inquiry.models

    if inquiry.method.retrieval == "everything":
        return [Evidence.of(record, score=0.5) for record in view.records(track, span)]
    if inquiry.method.retrieval in ("threshold", "nearest"):
        least = VIDEO_RAG_SIMILARITY if inquiry.method.retrieval == "threshold" else 0
        asked = " ".join(dict.fromkeys([inquiry.question, inquiry.request]))
        hits = calibrated(models, view.search(track, asked, span, limit=64, by_words=False))
        return [Evidence.of(h.record, score=h.similarity) for h in hits if h.similarity > least]
    if plan.goal in ("scene", "list"):  # nothing to search for: all that the span holds is evidence
        return [
            Evidence.of(record, score=0.5) for record in view.records(track, span) if record.text
        ]

    if plan.goal == "fact" and plan.when.kind in ("before", "after", "during"):
        span = EVERYTHING  # what followed an event may be told at any time
    queries = [inquiry.request] if plan.may_be_told else plan.queries
    evidence = []
    for number, query in enumerate(queries):
        limit = (
            MAX_MENTIONS
            if plan.goal in ("occurrences", "time") and not plan.may_be_told
            else CANDIDATES
        )
        hits = _distinct(view.search(track, query, span, limit=3 * limit), query)[:limit]
        if plan.goal == "fact":  # the right record may share more with an option than the question
            hits += _naming_an_option(inquiry, track, span, hits)
        hits = calibrated(models, hits)
        wanted = " ".join([query, *inquiry.options])
        passages = [
            lines_around(hit.record.text, wanted) if on_screen else hit.record.text for hit in hits
        ]
        for hit, passage, score in zip(
            hits, passages, _scores(inquiry, query, hits, passages), strict=True
        ):
            if score > IRRELEVANT:
                context = passage if on_screen else _with_neighbours(view, track, hit.record, span)
                evidence.append(Evidence.of(hit.record, score=score, context=context, query=number))
    return evidence


def calibrated(models: Models, hits: Sequence[Hit]) -> list[Hit]:
    """With each cosine as a likeness, which means the same for every text embedding."""
    return [h._replace(similarity=models.scale("text_likeness").apply(h.similarity)) for h in hits]


def _naming_an_option(inquiry: Inquiry, track: str, span: Span, known: list[Hit]) -> list[Hit]:
    spans, found = {hit.record.span for hit in known}, []
    for option in inquiry.options:
        for hit in inquiry.view.search(track, inquiry.request, span, limit=1, containing=option):
            if hit.record.span not in spans:
                spans.add(hit.record.span)
                found.append(hit)
    return found


def judged(
    models: Models, query: str, passages: Sequence[tuple[str, str, float]]
) -> list[float | None]:
    """The cross-encoder's score for each text, language and retrieval score. It reads English."""
    english = [
        i
        for i, (text, language, _) in enumerate(passages)
        if language == "en" and is_english(text, lenient=True) and is_english(query)
    ]
    scores: list[float | None] = [None] * len(passages)
    odds = models.relevance.relevance(query, [passages[i][0] for i in english]) if english else ()
    for i, log_odds in zip(english, odds, strict=True):
        # The embeddings forgive a misheard or reworded sentence that the cross-encoder drops.
        scores[i] = max(
            models.scale("relevance").probability(float(log_odds)), passages[i][2] - 0.15
        )
    return scores


def _scores(inquiry: Inquiry, query: str, hits: list[Hit], passages: list[str]) -> list[float]:
    """The cross-encoder judges English questions; the embeddings, the rest."""
    plain = [float(np.clip(max(hit.similarity, hit.score), 0, 1)) for hit in hits]
    if not inquiry.plan.may_be_told:
        return plain
    described = [
        (passage, hit.record.data.get("language", "en"), hit.score)
        for passage, hit in zip(passages, hits, strict=True)
    ]
    scores = judged(inquiry.models, query, described)
    return [own if score is None else score for own, score in zip(plain, scores, strict=True)]


def _distinct(hits: list[Hit], query: str) -> list[Hit]:
    """Without scraps of misread texture, or more showings of the same text."""
    kept: dict[str, Hit] = {}
    for hit in hits:
        if hit.overlap > 0 or len(hit.record.text) > 6 or not hit.record.boxes:
            key = (
                lines_around(hit.record.text, query) if hit.record.boxes else repr(hit.record.span)
            )
            kept.setdefault(key, hit)
    return list(kept.values())


def lines_around(text: str, query: str) -> str:
    lines = text.split("\n")
    if len(lines) > SCREEN_LINES:
        wanted = set(keywords(query))
        matches = [len(wanted & set(terms(line))) for line in lines]
        sums = np.convolve(matches, np.hanning(SCREEN_LINES + 2)[1:-1], "same")
        first = min(max(int(sums.argmax()) - SCREEN_LINES // 2, 0), len(lines) - SCREEN_LINES)
        lines = lines[first : first + SCREEN_LINES]
    # Readers were trained on prose, so each line ends like a sentence.
    return " ".join(line if re.search(r"[.:,;?!]$", line) else f"{line}." for line in lines)


def _with_neighbours(view: View, track: str, record: Record, within: Span) -> str:
    reach = Span(max(record.start_s - NEARBY_S, within.start_s), record.end_s + NEARBY_S)
    near = view.records(track, reach)
    before = [r.text for r in near if r.start_s < record.start_s][-2:]
    after = [r.text for r in near if r.start_s > record.start_s][:2]
    return " ".join([*before, record.text, *after])
