"""What a stream's answer must admit about its period: gaps, and what has expired."""

from scrubjay.graph.state import Asked, Context
from scrubjay.index import catalog
from scrubjay.index.store import GAPS, Store
from scrubjay.ingest.streams import describe_gap, unfinished_gaps
from scrubjay.plan import Plan
from scrubjay.records import Span

MAX_LISTED = 3


def period_notes(asked: Asked, plan: Plan, span: Span, context: Context) -> list[str]:
    if not asked.stream:
        return []
    with Store(catalog.index_path(context.models.settings.home, asked.key)) as store:
        expired_s = store.fact("expired_s", 0.0)
        gaps = store.records(GAPS, span, asked.now_s)
        if not catalog.is_being_written(store.path.parent):
            unfinished = unfinished_gaps(store)
            gaps += [g for g in unfinished if g.start_s < span.end_s and span.start_s <= g.end_s]
    notes = []
    if span.start_s < expired_s:
        notes.append(f"Everything before {asked.clock(expired_s)} has expired and was deleted.")
    elif plan.when.kind == "wall" and span.start_s == 0:
        notes.append(f"This stream was first watched at {asked.clock(0)}.")
    if span.start_s >= asked.now_s:
        notes.append(f"This stream has been watched only until {asked.clock(asked.now_s)}.")
    notes += [describe_gap(gap, asked.clock) for gap in gaps[-MAX_LISTED:]]
    if len(gaps) > MAX_LISTED:
        notes.append(f"The period has {len(gaps) - MAX_LISTED} earlier gaps too.")
    return notes
