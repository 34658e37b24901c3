"""Keeps the evidence that is relevant, as deep as the urgency allows and the budget fits."""

from collections import Counter

from scrubjay.evidence import Evidence
from scrubjay.graph.state import AskState, Context, Fusion, Update
from scrubjay.index.view import View
from scrubjay.tools.events import EVENTS

LATEST_ONLY, SHALLOW = 0.75, 0.45  # StreamRAG's θ₁ and θ₂, which the paper leaves open
DEPTHS = (0, 3, 5)
CLOSEST = 3
LEAST_EVENT_S = 15.0  # a sentence may have begun before the latest cut
BYTES_PER_TOKEN = 3.5
TEXT_TRACKS = ("speech", "text", "caption")


def weigh(urgency: float, similarities: list[float]) -> Fusion:
    """S_c = 0.5·S_t + 0.5·(1 − S_r), with S_r the mean of the three closest records."""
    closest = sorted(similarities, reverse=True)[:CLOSEST]
    history = max(0.0, sum(closest) / len(closest)) if closest else 0.0
    composite = 0.5 * urgency + 0.5 * (1 - history)
    depth = DEPTHS[0 if composite > LATEST_ONLY else 1 if composite > SHALLOW else 2]
    return Fusion(urgency=urgency, history_similarity=history, composite=composite, depth=depth)


def within_budget(evidence: list[Evidence], tokens: int) -> list[Evidence]:
    """The best that fit, in time order."""
    kept, room = [], tokens * BYTES_PER_TOKEN
    for item in sorted(evidence, key=lambda e: -e.score):
        if (size := len(item.passage.encode())) <= room:
            kept.append(item)
            room -= size
    return sorted(kept, key=lambda e: (e.start_s, e.end_s, e.track, e.query))


def fuse(state: AskState, context: Context) -> Update:
    asked, plan, method = state["asked"], state["plan"], context.method
    replaced = {name for tool in context.consulted if tool.narrows for name in tool.after}
    evidence = [
        item
        for tool in context.consulted
        if tool.name not in replaced
        for item in state["found"].get(tool.name, [])
        if item.score > 0 or item.frame_s is not None
    ]
    fusion, small = None, context.models.is_small("vision")  # which is not given it all to read
    with context.view(asked) as view:
        if method.urgency and (asked.live or not method.routing):
            # A plainly urgent question skips the search of history.
            searched = () if plan.when.kind == "now" else TEXT_TRACKS
            hits = [h for t in searched for h in view.search(t, asked.question, by_words=False)]
            fusion = weigh(plan.urgency, [hit.similarity for hit in hits])
            if plan.goal == "fact" and (plan.when.kind == "any" or not method.locate):
                evidence = _to_depth(evidence, fusion.depth, _latest_event_s(view), method.routing)
        if plan.look != "all" and not (plan.look == "coverage" and small):
            evidence = within_budget(evidence, method.text_tokens)
        evidence = [
            item.model_copy(update={"frame_uri": view.link(item.frame_s)})
            if item.frame_s is not None
            else item
            for item in sorted(evidence, key=lambda e: e.start_s)
        ]
    return {"evidence": evidence, "fusion": fusion}


def _latest_event_s(view: View) -> float:
    """Where the event that is still going on began."""
    closed = view.latest(EVENTS)
    return min(closed.end_s if closed else 0.0, view.now_s - LEAST_EVENT_S)


def _to_depth(
    evidence: list[Evidence], depth: int, latest_s: float, keep_sure: bool
) -> list[Evidence]:
    """All of the latest event, and from before it the best `depth` pieces of each track."""
    kept: list[Evidence] = []
    taken: Counter[str] = Counter()
    for item in sorted(evidence, key=lambda e: -e.score):
        if item.end_s > latest_s or (keep_sure and item.is_sure):
            kept.append(item)
        elif taken[item.track] < depth:
            kept.append(item)
            taken[item.track] += 1
    return kept
