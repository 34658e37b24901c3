"""The node that plans a question, once, whichever videos it is then put to."""

from scrubjay.graph.state import AskState, Context, Update
from scrubjay.library.opening import is_one_video, streams_among
from scrubjay.strategies.multi_video import joining_of
from scrubjay.strategies.planning import plan_question
from scrubjay.toolbox import BUILT_IN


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
    # A user's tool may know better than the speech, and a model that leads may want to look.
    is_ours = all(type(tool) in BUILT_IN for tool in context.consulted) and "asr" in tools
    is_small = context.method.routing and not context.strategy.is_led
    speech = plan.may_need_only_speech and is_ours and is_small and not several
    fitted = {"plan": plan, "joining": joining, "may_need_only_speech": speech}
    return {"planned": planned.model_copy(update=fitted), "plan": plan}
