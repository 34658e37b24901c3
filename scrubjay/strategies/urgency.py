"""Cutting a live question's evidence to the depth of history that its urgency allows."""

from scrubjay.algorithms.fusion import to_depth, weigh
from scrubjay.evidence import Evidence
from scrubjay.index.view import View
from scrubjay.method import Method
from scrubjay.models.registry import Models
from scrubjay.plan import Plan
from scrubjay.question import Asked, Fusion
from scrubjay.tooling.retrieval import calibrated
from scrubjay.tools.events import EVENTS

LEAST_EVENT_S = 15.0  # a sentence may have begun before the latest cut
TEXT_TRACKS = ("speech", "text", "caption")


def by_urgency(
    evidence: list[Evidence], asked: Asked, plan: Plan, view: View, method: Method, models: Models
) -> tuple[list[Evidence], Fusion | None]:
    if not (method.urgency and (asked.live or not method.routing)):
        return evidence, None
    searched = () if plan.when.kind == "now" else TEXT_TRACKS  # plainly urgent, so history is moot
    hits = [hit for track in searched for hit in view.search(track, asked.question, by_words=False)]
    fusion = weigh(plan.urgency, [hit.similarity for hit in calibrated(models, hits)])
    if plan.goal == "fact" and (plan.when.kind == "any" or not method.locate):
        evidence = to_depth(evidence, fusion.depth, _latest_event_s(view), method.routing)
    return evidence, fusion


def _latest_event_s(view: View) -> float:
    """Where the event that is still going on began."""
    closed = view.latest(EVENTS)
    return min(closed.end_s if closed else 0.0, view.now_s - LEAST_EVENT_S)
