"""From the question alone, the plan."""

import json

from scrubjay.errors import ScrubjayError
from scrubjay.evidence import CHAPTERS
from scrubjay.graph.locate import NEXT_S
from scrubjay.graph.planner import cues, plan_by_rules
from scrubjay.graph.planner.nouns import noun
from scrubjay.graph.state import Asked, AskState, Context, Turn, Update
from scrubjay.plan import Plan, Request, When
from scrubjay.prompts import render
from scrubjay.records import Span

MAX_PLAN_TOKENS = 512
SEEING = ("ranker", "windows")


def decompose(state: AskState, context: Context) -> Update:
    asked, planner = state["asked"], context.models.settings.planner
    names = [tool.name for tool in context.consulted]
    plan, notes = None, []
    if planner == "model" or (planner == "auto" and not context.models.is_small("text")):
        try:
            plan = _by_model(asked, context)
        except ScrubjayError:
            raise
        except ValueError:  # bad JSON, or a plan that breaks the schema
            notes = ["The text model wrote no usable plan, so the rules planned this question."]
    if plan is None:
        wall = asked.origin is not None
        plan = plan_by_rules(asked.question, asked.options, names, live=asked.live, wall=wall)
    if context.method.routing:
        plan = _following(plan, state["turn"], asked, context)
        if plan.look == "coverage":
            plan = requesting(plan, [CHAPTERS], asked.question)
        wants_frames = any(plan.request(name) is not None for name in (*SEEING, "detect"))
        if plan.source != "words" or wants_frames:
            plan = requesting(plan, SEEING, asked.question)
    else:
        plan = _as_published(plan, asked, names)
    return {"plan": plan, "asked": asked.model_copy(update={"notes": asked.notes + notes})}


def requesting(plan: Plan, tools: tuple[str, ...] | list[str], request: str) -> Plan:
    more = [Request(tool=tool, request=request) for tool in tools if plan.request(tool) is None]
    return plan.model_copy(update={"requests": plan.requests + more})


def _following(plan: Plan, turn: Turn, asked: Asked, context: Context) -> Plan:
    """Ties a follow-up to the moment that was cited, unless it names a time or ranges over all."""
    cited, relation = turn.cited, turn.relation
    if not (cited and relation and cited.video == asked.video) or plan.look in ("first", "last"):
        return plan
    if plan.goal not in ("fact", "scene") or plan.when.kind not in ("any", "now"):
        return plan
    about_the_present = asked.live and not cues.PAST.search(asked.question)
    elsewhere = plan.goal == "fact" and cited.frame_s is None and plan.source != "seen"
    if relation == "during" and (about_the_present or elsewhere):
        return plan
    look = "best" if plan.look == "coverage" else plan.look
    plan = plan.model_copy(update={"when": When(kind=relation), "look": look, "urgency": 0.0})
    if relation != "during" and cited.track == "speech" and not cues.SEEN.search(asked.question):
        # In a talk, what happens next is what is said next.
        near = Span(cited.end_s + 0.1, cited.end_s + NEXT_S)
        near = near if relation == "after" else Span(cited.start_s - NEXT_S, cited.start_s - 0.1)
        with context.view(asked) as view:
            if plan.goal == "scene" and view.records("speech", near):
                requests = [Request(tool="asr", request=asked.question)]
                return plan.model_copy(update={"source": "words", "requests": requests})
    return plan


def _by_model(asked: Asked, context: Context) -> Plan:
    model = context.models.text
    values = {
        "tools": context.consulted,
        **asked.model_dump(include={"question", "options", "live"}),
    }
    if hasattr(model, "fill"):
        plan = model.fill([render("plan", schema=None, **values)], Plan)
    else:
        schema = json.dumps(Plan.model_json_schema(), separators=(",", ":"))
        reply = model.generate([render("plan", schema=schema, **values)], MAX_PLAN_TOKENS)
        plan = Plan.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
    if not plan.requests:
        raise ValueError("The plan asks nothing of any tool.")
    if not plan.queries and plan.goal != "scene":
        plan = plan.model_copy(update={"queries": [asked.question]})
    return plan


def _as_published(plan: Plan, asked: Asked, names: list[str]) -> Plan:
    """The published methods run all their parts, on one query that leaves out the options."""
    single = plan.goal == "fact" and plan.when.kind == "any"
    queries = plan.queries[:1] if single else [asked.question]
    plain: dict[str, object] = {"goal": "fact", "look": "best", "queries": queries}
    if not plan.objects and plan.source != "words" and (thing := noun(queries[0])):
        plain |= {"objects": [thing], "facts": ["location"]}
    return requesting(plan.model_copy(update=plain), names, asked.question)
