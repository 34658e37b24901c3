"""Answers that follow from where the evidence lies: order, absence, counts and times."""

import re
from itertools import combinations, groupby

import numpy as np

from scrubjay.clock import parse_time
from scrubjay.evidence import Evidence, to_log_odds
from scrubjay.graph.answering.case import Case, Reply
from scrubjay.graph.options import number, sequences
from scrubjay.tools.showings import NO_MATCH

MENTIONED = 0.5  # the score at which words count as being about a query


def tally(case: Case) -> Reply | None:
    way = {
        "order": _order,
        "absent": _presence,
        "present": _presence,
        "occurrences": _occurrences,
        "individuals": _individuals,
        "time": _time,
    }.get(case.plan.goal)
    return way(case) if way else None


def _best_for_each(case: Case) -> list[Evidence | None]:
    return [
        max((e for e in case.evidence if e.query == i), key=lambda e: e.score, default=None)
        for i in range(len(case.plan.queries))
    ]


def _matches(item: Evidence) -> bool:
    if item.frame_s is None:
        return item.score >= MENTIONED
    return to_log_odds(item.score) > NO_MATCH


def _order(case: Case) -> Reply | None:
    best = _best_for_each(case)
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
    if not case.options and not all(item and _matches(item) for item in best):
        return Reply(found=False)
    names = [case.plan.queries[i] for i in order]
    if re.search(r"\b(last|later|latest)\b", case.asked.question, re.IGNORECASE):
        names, used = names[-1:], used[::-1]
    elif re.search(r"\b(first|earlier|earliest)\b", case.asked.question, re.IGNORECASE):
        names = names[:1]
    return Reply(", then ".join(names), used=used)


def _presence(case: Case) -> Reply | None:
    best = _best_for_each(case)
    if len(best) != len(case.options) or not any(best):
        return None
    scores = np.array([item.score if item else 0.0 for item in best])
    option = int(scores.argmin() if case.plan.goal == "absent" else scores.argmax())
    shown = [i for i in np.argsort(-scores) if (i != option) == (case.plan.goal == "absent")]
    return Reply(option=option, used=[item for i in shown if (item := best[i])])


def _occurrences(case: Case) -> Reply | None:
    uncounted = ("text",) if case.plan.source == "words" else ("text", "speech")
    found = [e for e in case.evidence if _matches(e) and e.track not in uncounted]
    return _counted(case, len(found), sorted(found, key=lambda e: -e.score))


def _individuals(case: Case) -> Reply | None:
    """Those in view as a showing begins, and each one who enters after."""
    detected = [e for e in case.evidence if e.track == "objects"]
    if not any(e.boxes for e in detected):
        return None
    total, used = 0, []
    for _, frames in groupby(detected, key=lambda e: e.data.get("showing")):
        before = 0
        for frame in frames:
            # The ranker saw one at least, though the detector may miss it.
            present = max(len(frame.boxes), 1)
            if present > before:
                total += present - before
                used.append(frame)
            before = present
    return _counted(case, total, used)


def _counted(case: Case, count: int, used: list[Evidence]) -> Reply | None:
    numbers = [number(option) for option in case.options]
    if not numbers:
        return Reply(str(count), used=used, found=count > 0)
    if all(n is None for n in numbers):
        return None
    misses = [np.inf if n is None else abs(n - count - 0.1) for n in numbers]
    return Reply(option=int(np.argmin(misses)), used=used)


def _time(case: Case) -> Reply | None:
    found = [e for e in case.evidence if _matches(e)]
    if not found:
        return None if case.options else Reply(found=False)
    best = max(e.score for e in found)
    found = [e for e in found if e.frame_s is not None or e.score > 0.8 * best]
    keys = {"first": lambda e: -e.start_s, "last": lambda e: e.start_s}
    moment = max(found, key=keys.get(case.plan.look, lambda e: e.score))
    time_s = moment.data.get("since_s", moment.start_s)
    if not case.options:
        return Reply(f"At {case.asked.clock(time_s)}", used=[moment])
    stamps = [re.findall(r"\d+(?::[0-5]\d){1,2}", option) for option in case.options]
    if not all(stamps):
        return None
    misses = [abs(np.mean([parse_time(stamp) for stamp in own]) - time_s) for own in stamps]
    return Reply(option=int(np.argmin(misses)), used=[moment])
