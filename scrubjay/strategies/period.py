"""What a stream's answer must admit about its period: gaps, and what has expired."""

from scrubjay.index.store import GAPS
from scrubjay.index.video import VideoIndex
from scrubjay.ingest.streams import describe_gap, unfinished_gaps
from scrubjay.plan import Plan
from scrubjay.question import Asked
from scrubjay.records import Span

MAX_LISTED = 3
CUT_S = 60.0  # more than a stream grows while a question is answered


def period_notes(asked: Asked, plan: Plan, span: Span, index: VideoIndex) -> list[str]:
    if not asked.stream:
        return []
    with index.store() as store:
        gaps = store.records(GAPS, span, asked.now_s)
        if not index.is_being_written:
            unfinished = unfinished_gaps(store)
            gaps += [g for g in unfinished if g.start_s < span.end_s and span.start_s <= g.end_s]
    notes, expired_s = [], index.expired_s
    if span.start_s < expired_s:
        notes.append(f"Everything before {asked.clock(expired_s)} has expired and was deleted.")
    elif asked.origin and span.start_s == 0 and (plan.when.kind == "wall" or plan.when.from_end):
        notes.append(f"This stream was first watched at {asked.clock(0)}.")
    if span.start_s >= asked.now_s:
        is_cut = asked.now_s < index.end_s - CUT_S
        limit = (
            "The question is limited to the time" if is_cut else "This stream has been watched only"
        )
        notes.append(f"{limit} until {asked.clock(asked.now_s)}.")
    elif asked.from_s and span.end_s <= asked.from_s:
        notes.append(f"The question is limited to the time since {asked.clock(asked.from_s)}.")
    notes += [describe_gap(gap, asked.clock) for gap in gaps[-MAX_LISTED:]]
    if len(gaps) > MAX_LISTED:
        notes.append(f"The period has {len(gaps) - MAX_LISTED} earlier gaps too.")
    return notes
