"""Whether an answer is right, and whether it cites the right moment."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from scrubjay.evals.replies import contains, first_number, first_time_s, first_word
from scrubjay.evals.suite import Question, Range
from scrubjay.evidence import Answer, Citation
from scrubjay.models.roles import Generator
from scrubjay.prompts import render

# A reply that recites the transcript would contain every answer, so its length is limited.
MAX_WORDS = {"contains": 25, "checks": 80}
CITATIONS_COUNTED = 5
WIDENED_S = 2.0
MAX_HIT_S = 30.0


def mark(question: Question, answer: Answer, judge: Generator | None = None) -> float | None:
    if question.decline_ok and not answer.found and question.marking not in ("none", "reference"):
        return 1.0
    match question.marking:
        case "choice":
            return float(answer.choice in question.accept)
        case "declines" | "finds":
            return float(answer.found == (question.marking == "finds"))
        case "contains":
            # Finding nothing to count is a count of zero.
            return float(_passes(question, answer.text if answer.found else "0"))
        case "checks":
            return float(answer.found and _passes(question, answer.text))
        case "alert":
            start_s, end_s = question.spans[0]
            return float(any(start_s <= first.start_s <= end_s for first in answer.citations[:1]))
        case "judge" if judge is not None:
            reference, *points = question.accept
            prompt = render(
                "judge",
                question=question.question,
                reference=reference,
                points=points,
                reply=answer.text,
            )
            return float(judge.choose([], [prompt], "12345")[0] @ np.linspace(0, 1, 5))
    return None


def _passes(question: Question, text: str) -> bool:
    groups = [question.accept, *question.must] if question.accept else question.must
    return (
        all(any(contains(text, phrase) for phrase in group) for group in groups)
        and not any(contains(text, phrase) for phrase in question.reject)
        and (not question.starts or first_word(text) == first_word(question.starts))
        and _is_within(first_time_s(text), question.time_s)
        and _is_within(first_number(text), question.number)
        and len(text.split()) <= (question.max_words or MAX_WORDS[question.marking])
    )


def _is_within(value: float | None, wanted: Range | None) -> bool:
    return wanted is None or (value is not None and wanted[0] <= value <= wanted[1])


def rouge_1(question: Question, answer: Answer | None) -> float | None:
    """ROUGE-1 F with stemming, for a question that has only a reference. A decline is empty."""
    if question.marking != "reference":
        return None
    reply = answer.text if answer and answer.found else ""
    return float(_rouge_scorer().score(question.reference, reply)["rouge1"].fmeasure)


@cache
def _rouge_scorer() -> Any:
    from rouge_score.rouge_scorer import RougeScorer
    from rouge_score.tokenizers import DefaultTokenizer

    # Left to choose its own tokenizer, it logs, and so configures the root logger.
    return RougeScorer(["rouge1"], tokenizer=DefaultTokenizer(use_stemmer=True))


def recalled(citations: Sequence[Citation], spans: Sequence[Range]) -> bool:
    """Whether one of the first citations lies at least half inside a span, slightly widened."""
    return any(
        min(c.end_s, end_s + WIDENED_S) - max(c.start_s, start_s - WIDENED_S)
        >= (c.end_s - c.start_s) / 2
        for c in citations[:CITATIONS_COUNTED]
        for start_s, end_s in spans
    )


def has_hit(citations: Sequence[Citation], spans: Sequence[Range]) -> bool:
    """Whether one of these citations is short and touches a span, slightly widened."""
    return any(
        c.end_s - c.start_s <= MAX_HIT_S
        and c.start_s <= end_s + WIDENED_S
        and c.end_s >= start_s - WIDENED_S
        for c in citations
        for start_s, end_s in spans
    )
