"""Whether an answer is right, and whether it cites the right moment."""

import re
from collections.abc import Sequence

import numpy as np

from scrubjay.evals.suite import Question
from scrubjay.evidence import Answer, Citation
from scrubjay.models.roles import Generator
from scrubjay.prompts import render
from scrubjay.text import UNSPACED

MAX_WORDS = 25  # a reply that recites the transcript would contain every answer
CITATIONS_COUNTED = 5
WIDENED_S = 2.0


def mark(question: Question, answer: Answer, judge: Generator | None = None) -> float | None:
    match question.marking:
        case "choice":
            return float(answer.choice in question.accept)
        case "declines" | "finds":
            return float(answer.found == (question.marking == "finds"))
        case "contains":
            # Finding nothing to count is a count of zero.
            text = answer.text if answer.found else "0"
            right = any(contains(text, phrase) for phrase in question.accept)
            wrong = any(contains(text, phrase) for phrase in question.reject)
            return float(right and not wrong and len(text.split()) <= MAX_WORDS)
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


def contains(text: str, phrase: str) -> bool:
    """By whole words, ignoring case. "15" is not in "15.20", nor in "150"."""
    pattern = r"\s+".join(map(re.escape, phrase.split()))
    if not re.search(f"[{UNSPACED}]", phrase):
        pattern = rf"(?<!\w)(?<!\d[.,]){pattern}(?!\w)(?![.,]\d)"
    return bool(re.search(pattern, text, re.IGNORECASE))


def recalled(citations: Sequence[Citation], spans: Sequence[tuple[float, float]]) -> bool:
    """Whether one of the first citations lies at least half inside a span, slightly widened."""
    return any(
        min(c.end_s, end_s + WIDENED_S) - max(c.start_s, start_s - WIDENED_S)
        >= (c.end_s - c.start_s) / 2
        for c in citations[:CITATIONS_COUNTED]
        for start_s, end_s in spans
    )
