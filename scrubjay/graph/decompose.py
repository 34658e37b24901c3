"""The node that plans a question, once, whichever videos it is then put to."""

from scrubjay.graph.state import AskState, Context, Update
from scrubjay.library.opening import is_one_video, streams_among
from scrubjay.strategies.multi_video import joining_of
from scrubjay.strategies.planning import plan_question


def decompose(state: AskState, context: Context) -> Update:
    turn, models = state["turn"], context.models
    streams = streams_among(turn.videos, models.settings.home)
    several = not is_one_video(turn, streams)
    planned = plan_question(
        turn.question, turn.options, context.consulted, models,
        live=turn.at_s is not None or len(streams) == len(turn.videos),
        wall=any(stream.origin is not None for stream in streams.values()),
        is_led=context.strategy.is_led,
    )  # fmt: skip
    tools = [tool.name for tool in context.consulted]
    plan = context.strategy.complete(planned.plan, turn.question, tools)
    joining = None
    if several:  # a model that leads starts from the likeliest video, and moves on by itself
        joining = "first" if context.strategy.is_led else joining_of(turn, planned)
    return {"planned": planned.model_copy(update={"plan": plan, "joining": joining}), "plan": plan}
