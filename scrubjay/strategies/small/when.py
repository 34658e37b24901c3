"""The time at which a thing occurs."""

import re

import numpy as np

from scrubjay.algorithms.stretch import stretch
from scrubjay.clock import parse_time
from scrubjay.evidence import Evidence, Status
from scrubjay.index.text_search import Texts, overlap, query_words
from scrubjay.library.mentions import has_its_figures
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.small.matching import occurring, times_said
from scrubjay.text import terms

CLOSE_BEHIND = 0.8  # of the best score, for other words to count as a mention too
QUOTED_WORDS = 4  # a query this long that is said word for word is a quotation, not a topic
ABOUT = 0.4  # the score of a stretch's best sentence, from which the stretch is an answer
CLOSEST = 3


def when(case: Case) -> Reply | None:
    moments = _moments(case)
    if not moments:
        closest = case.words[:CLOSEST]
        status: Status = "unsure" if closest else "not_found"
        return None if case.options else Reply(found=False, status=status, used=closest)
    moment = moments[0]
    time_s = moment.start_s if moment.since_s is None else moment.since_s
    if not case.options:
        return Reply(f"At {case.asked.clock(time_s)}", used=moments)
    stamps = [re.findall(r"\d+(?::[0-5]\d){1,2}", option) for option in case.options]
    if not all(stamps):
        return None
    misses = [abs(np.mean([parse_time(stamp) for stamp in own]) - time_s) for own in stamps]
    return Reply(option=int(np.argmin(misses)), used=moments)


def _moments(case: Case) -> list[Evidence]:
    """The moment that answers, and then any others that bear it out."""
    plan, found = case.plan, occurring(case)
    query = " ".join(plan.queries)
    best = max(found, key=lambda e: e.score, default=None)
    is_heard = plan.source == "words" or (
        plan.source == "either" and not (best and best.frame_s is not None)
    )
    sentences = _sentences(case, query) if is_heard and query else []
    sentences = [e for e in sentences if has_its_figures(e.text, query)]
    literal = [e for e in sentences if times_said(query, e.text)]
    if plan.look in ("first", "last"):
        close = [
            e
            for e in found
            if e.frame_s is not None or (best and e.score > CLOSE_BEHIND * best.score)
        ]
        mentions = literal if literal and plan.source == "words" else close + literal
        return sorted(mentions, key=lambda e: e.start_s, reverse=plan.look == "last")[:1]
    if literal and len(terms(query)) >= QUOTED_WORDS and len(literal) == 1:
        return literal
    if sentences:
        about = [sentences[i] for i in stretch(np.array([e.score for e in sentences], np.float32))]
        is_named = any(e in literal for e in about)
        is_close = max(e.score for e in about) > ABOUT or (
            best and best.track == "speech" and not literal
        )
        is_only_written = best and best.track != "speech" and len(about) == 1
        if is_named or (is_close and not is_only_written):
            return [about[0], *sorted(about[1:], key=lambda e: -e.score)[: CLOSEST - 1]]
    if literal:
        return [max(literal, key=lambda e: e.score)]
    return [best] if best else []


def _sentences(case: Case, query: str) -> list[Evidence]:
    """All that is said in the question's span, scored. The evidence holds only the best of it."""
    if not (records := [r for r in case.view.records("speech", case.span) if r.text]):
        return []
    cosines = case.view.text_vectors(records, "speech") @ case.models.embed_text([query])[0]
    likeness = case.models.scale("text_likeness").apply(cosines)
    shares = overlap(query_words(query), [Texts([" ".join(terms(r.text)) for r in records])])
    scores = np.clip((likeness + shares) / 2, 0, 1).tolist()
    return [Evidence.of(r, track="speech", score=s) for r, s in zip(records, scores, strict=True)]
