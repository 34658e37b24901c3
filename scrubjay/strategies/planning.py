"""From the question alone, the plan: by a capable text model, or else by the parser."""

import json
from collections.abc import Iterable, Sequence

from scrubjay.errors import ScrubjayError
from scrubjay.evidence import CHAPTERS
from scrubjay.language.understanding import plan_by_parser
from scrubjay.models.registry import Models
from scrubjay.plan import Plan, Request
from scrubjay.prompts import render
from scrubjay.question import Planned
from scrubjay.tooling.base import Tool

MAX_PLAN_TOKENS = 512
SEEING = ("ranker", "windows")


def plan_question(
    question: str,
    options: list[str],
    tools: Sequence[Tool],
    models: Models,
    *,
    live: bool,
    wall: bool,
    is_led: bool,
) -> Planned:
    """With `wall`, the video has times of day. With `live`, it has a present.

    Where a model leads, the plan only finds it some evidence to start from, and is not worth a call.
    """
    if models.settings.method.as_typed and not models.settings.method.routing:
        return Planned(question=question, plan=Plan(queries=[question]))
    planner, notes = models.settings.planner, []
    if planner == "model" or (planner == "auto" and not is_led and models.card("text").capable):
        try:
            plan = _by_model(models, question=question, options=options, tools=tools, live=live)
            return Planned(question=question, plan=plan, is_led=is_led)
        except ScrubjayError:
            raise
        except ValueError:  # bad JSON, or a plan that breaks the schema
            notes = ["The text model wrote no usable plan, so the parser planned this question."]
    names = [tool.name for tool in tools]
    plan = plan_by_parser(question, options, names, models.parser, live=live, wall=wall)
    return Planned(question=question, plan=plan, is_led=is_led, notes=notes)


def requesting(plan: Plan, tools: Iterable[str], request: str) -> Plan:
    more = [Request(tool=tool, request=request) for tool in tools if plan.request(tool) is None]
    return plan.model_copy(update={"requests": plan.requests + more})


def with_what_it_implies(plan: Plan, question: str) -> Plan:
    """A model's plan may ask for the ranker without the tool that chooses among its frames."""
    if plan.look == "coverage":
        plan = requesting(plan, [CHAPTERS], question)
    wants_frames = any(plan.request(name) is not None for name in (*SEEING, "detect"))
    return requesting(plan, SEEING, question) if plan.source != "words" or wants_frames else plan


def _by_model(models: Models, **values: object) -> Plan:
    model, schema = models.text, Plan.model_json_schema()
    # A server may hold a reply to the schema without ever showing the model its descriptions.
    prompt = [render("plan", schema=json.dumps(schema, separators=(",", ":")), **values)]
    fill = getattr(model, "fill", None)
    reply = (
        fill(prompt, schema, MAX_PLAN_TOKENS) if fill else model.generate(prompt, MAX_PLAN_TOKENS)
    )
    plan = Plan.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
    if not plan.requests:
        raise ValueError("The plan asks nothing of any tool.")
    if not plan.queries and plan.goal != "scene":
        plan = plan.model_copy(update={"queries": [values["question"]]})
    return plan
