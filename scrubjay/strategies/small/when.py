"""The time at which a thing occurs."""

import re

import numpy as np

from scrubjay.clock import parse_time
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.small.matching import matches


def when(case: Case) -> Reply | None:
    found = [e for e in case.evidence if matches(e)]
    if not found:
        return None if case.options else Reply(found=False)
    best = max(e.score for e in found)
    found = [e for e in found if e.frame_s is not None or e.score > 0.8 * best]
    keys = {"first": lambda e: -e.start_s, "last": lambda e: e.start_s}
    moment = max(found, key=keys.get(case.plan.look, lambda e: e.score))
    time_s = moment.start_s if moment.since_s is None else moment.since_s
    if not case.options:
        return Reply(f"At {case.asked.clock(time_s)}", used=[moment])
    stamps = [re.findall(r"\d+(?::[0-5]\d){1,2}", option) for option in case.options]
    if not all(stamps):
        return None
    misses = [abs(np.mean([parse_time(stamp) for stamp in own]) - time_s) for own in stamps]
    return Reply(option=int(np.argmin(misses)), used=[moment])
