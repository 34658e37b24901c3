"""How many times a thing occurs, and how many there are in all."""

from itertools import compress, groupby

import numpy as np

from scrubjay.algorithms.appearances import MAX_COUNTED
from scrubjay.evidence import Evidence
from scrubjay.language.options import number
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.small.matching import occurring, times_said
from scrubjay.text import keywords


def occurrences(case: Case) -> Reply | None:
    uncounted = ("text",) if case.plan.source == "words" else ("text", "speech")
    found = [e for e in occurring(case) if e.track not in uncounted]
    query = " ".join(case.plan.queries)
    said = [times_said(query, e.text) if e.track == "speech" else 1 for e in found]
    if len(keywords(query)) <= 1 and any(said):  # to an embedding, Berlin is much like Vienna
        found = list(compress(found, said))
    else:
        said = [max(times, 1) for times in said]
    return _counted(case, sum(said), sorted(found, key=lambda e: -e.score), _shortlisted(case))


def individuals(case: Case) -> Reply | None:
    """Those in view as a showing begins, and each one who enters after."""
    detected = [e for e in case.evidence if e.track == "objects"]
    if not any(e.boxes for e in detected):
        return None
    total, used = 0, []
    for _, frames in groupby(detected, key=lambda e: e.appearance):
        before = 0
        for frame in frames:
            # The ranker saw one at least, though the detector may miss it.
            present = max(len(frame.boxes), 1)
            if present > before:
                total += present - before
                used.append(frame)
            before = present
    notes = _shortlisted(case)
    if len(detected) >= MAX_COUNTED:
        notes.append(
            f"They were counted in {len(detected)} frames, so a brief visit may be missed."
        )
    return _counted(case, total, used, notes)


def _shortlisted(case: Case) -> list[str]:
    method = case.method
    if method.scorer == "vlm" and method.shortlist and case.frames:
        return [f"Only the best {method.shortlist} frames were graded, so there may be more."]
    return []


def _counted(case: Case, count: int, used: list[Evidence], notes: list[str]) -> Reply | None:
    numbers = [number(option) for option in case.options]
    if not numbers:
        return Reply(str(count), used=used, found=count > 0, notes=notes)
    if all(n is None for n in numbers):
        return None
    misses = [np.inf if n is None else abs(n - count - 0.1) for n in numbers]
    return Reply(option=int(np.argmin(misses)), used=used, notes=notes)
