"""Finding the records of a text track that bear on a question."""

import re
from collections.abc import Sequence

import numpy as np

from scrubjay.evidence import Evidence
from scrubjay.index.view import Hit
from scrubjay.models.registry import Models
from scrubjay.records import EVERYTHING, Span
from scrubjay.text import is_english, keywords, terms
from scrubjay.tooling.base import Inquiry
from scrubjay.tooling.english import in_english

CANDIDATES = 6  # for the cross-encoder, from each track
VIDEO_RAG_SIMILARITY = 0.3
IRRELEVANT, CLOSE = 0.1, 0.3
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

    if not plan.may_be_told:
        return [
            Evidence.of(hit.record, score=score, query=number)
            for number, query in enumerate(plan.queries)
            for hit in _mentions(inquiry, track, query)
            if (score := _plain_score(hit)) > IRRELEVANT
        ]
    if plan.goal == "fact" and plan.when.kind in ("before", "after", "during"):
        span = EVERYTHING  # what followed an event may be told at any time
    evidence = []
    for number, question in enumerate(plan.parts or [inquiry.request]):
        query = in_english(question, models) or question
        hits = _distinct(view.search(track, query, span, limit=3 * CANDIDATES), query)[:CANDIDATES]
        hits = calibrated(models, hits + _naming_an_option(inquiry, track, span, hits))
        wanted = " ".join([query, *inquiry.options])
        texts = [lines_around(h.record.text, wanted) if on_screen else h.record.text for h in hits]
        described = [(text, "en", hit.score) for text, hit in zip(texts, hits, strict=True)]
        for hit, text, chance in zip(hits, texts, judged(models, query, described), strict=True):
            if (score := _plain_score(hit) if chance is None else chance) > IRRELEVANT:
                evidence.append(Evidence.of(hit.record, score=score, context=text, query=number))
    return evidence


def _mentions(inquiry: Inquiry, track: str, query: str) -> list[Hit]:
    """The closest records. For a count or a time, also every other one that is close."""
    every = inquiry.plan.goal in ("occurrences", "time")
    found = inquiry.view.search(track, query, inquiry.span, None if every else 3 * CANDIDATES)
    hits = calibrated(inquiry.models, _distinct(found, query))
    return hits[:CANDIDATES] + [h for h in hits[CANDIDATES:] if every and _plain_score(h) > CLOSE]


def _plain_score(hit: Hit) -> float:
    return float(np.clip(max(hit.similarity, hit.score), 0, 1))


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


def _distinct(hits: list[Hit], query: str) -> list[Hit]:
    """Without scraps of misread texture, or more appearances of the same text."""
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
