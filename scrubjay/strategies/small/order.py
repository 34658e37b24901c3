"""The order in which several things occur."""

from itertools import combinations

import numpy as np

from scrubjay.language.options import sequences
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.small.matching import best_for_each, matches


def order(case: Case) -> Reply | None:
    best = best_for_each(case)
    found = {i: item for i, item in enumerate(best) if item}
    if len(found) < 2:
        return None
    order = sorted(found, key=lambda i: found[i].start_s)
    used = [found[i] for i in order]
    events, orders = sequences(case.asked.question, case.options) or (case.plan.queries, [])
    if orders:
        # A model's plan words the events its own way, so each is matched to its nearest query.
        vectors = case.models.embed_text([*events, *case.plan.queries])
        query_of = (vectors[: len(events)] @ vectors[len(events) :].T).argmax(axis=1)

        def agreement(option: list[int]) -> float:
            items = [found[query_of[event]] for event in option if query_of[event] in found]
            pairs = combinations(items, 2)
            return sum(min(a.score, b.score) for a, b in pairs if a.start_s < b.start_s)

        return Reply(option=int(np.argmax([agreement(option) for option in orders])), used=used)
    if not case.options and not all(item and matches(item) for item in best):
        return Reply(found=False)
    names = [case.plan.queries[i] for i in order]
    wanted = case.models.parser.parse(case.asked.question).label("look")
    if wanted == "last":
        names, used = names[-1:], used[::-1]
    elif wanted == "first":
        names = names[:1]
    return Reply(", then ".join(names), used=used)
