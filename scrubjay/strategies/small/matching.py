"""Which of the evidence counts as an occurrence of a query."""

from scrubjay.algorithms.appearances import NO_MATCH
from scrubjay.evidence import Evidence
from scrubjay.strategies.case import Case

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
