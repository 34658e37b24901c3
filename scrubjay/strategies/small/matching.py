"""Which of the evidence counts as an occurrence of a query."""

from scrubjay.algorithms.appearances import NO_MATCH
from scrubjay.evidence import Evidence
from scrubjay.index.text_search import in_digits, stem
from scrubjay.library.mentions import has_its_figures
from scrubjay.strategies.case import Case
from scrubjay.text import STOPWORDS, terms

MENTIONED = 0.5  # the score at which words count as being about a query


def best_for_each(case: Case) -> list[Evidence | None]:
    return [
        max((e for e in case.evidence if e.query == i), key=lambda e: e.score, default=None)
        for i in range(len(case.plan.queries))
    ]


def matches(item: Evidence) -> bool:
    if item.frame_s is None:
        return item.score >= MENTIONED
    return item.score > NO_MATCH


def occurring(case: Case) -> list[Evidence]:
    """The evidence that matches. Words must have the query's own code or number, not one like it."""
    queries, may_be_seen = case.plan.queries or [""], case.plan.source != "words"
    return [
        e
        for e in case.evidence
        if matches(e)
        if (has_its_figures(e.text, queries[e.query]) if e.frame_s is None else may_be_seen)
    ]


def times_said(query: str, text: str) -> int:
    """How often a text has the query's words in a row, in any inflection."""
    words = terms(in_digits(query))
    skipped = STOPWORDS if set(words) - STOPWORDS else frozenset()
    wanted, said = (
        [stem(t) for t in own if t not in skipped] for own in (words, terms(in_digits(text)))
    )
    return sum(said[i : i + len(wanted)] == wanted for i in range(len(said))) if wanted else 0
