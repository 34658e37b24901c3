"""Which option never occurs, or which does."""

import numpy as np

from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.small.matching import best_for_each


def absent_or_present(case: Case) -> Reply | None:
    best = best_for_each(case)
    if len(best) != len(case.options) or not any(best):
        return None
    scores = np.array([item.score if item else 0.0 for item in best])
    option = int(scores.argmin() if case.plan.goal == "absent" else scores.argmax())
    shown = [i for i in np.argsort(-scores) if (i != option) == (case.plan.goal == "absent")]
    return Reply(option=option, used=[item for i in shown if (item := best[i])])
