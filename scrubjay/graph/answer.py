"""The nodes that answer, or ask for a second look."""

from collections.abc import Callable

from langgraph.graph import END

from scrubjay.evidence import Answer
from scrubjay.graph.follow_up import as_message
from scrubjay.graph.state import AskState, Context, Update
from scrubjay.graph.token_stream import TokenStream
from scrubjay.records import Span
from scrubjay.strategies.case import Case
from scrubjay.strategies.citing import as_answer
from scrubjay.strategies.multi_video import joined
from scrubjay.strategies.planning import SEEING, requesting

MAX_LOOKS = 2


def answer(state: AskState, context: Context) -> Update:
    several, stream = state["multi_video"], TokenStream()
    gathers = several is not None and several.joining != "first"
    result = _of_this_video(state, context, (lambda _: None) if gathers else stream.say)
    if result is None:
        return {"then": "look_again"}
    answers = [*state["answers"], result]
    if several and len(answers) < len(several.candidates) and (gathers or not result.found):
        return {"answers": answers, "then": "next_video"}
    result = joined(several, answers) if several else result
    stream.say(result.text)
    message = as_message(result, state["turn"], stream.message_id)
    return {"answer": result, "then": END, "messages": [message]}


def _of_this_video(state: AskState, context: Context, say: Callable[[str], None]) -> Answer | None:
    """None if a second look may do better."""
    asked, method = state["asked"], context.method
    is_last_look = state["looks"] >= MAX_LOOKS or not method.second_look
    with context.view(asked) as view:
        case = Case(
            asked, state["plan"], Span(*state["span"]), state["evidence"], view, context.models,
            method, is_last_look, say,
        )  # fmt: skip
        reply = context.strategy.answer(case)
    if reply is None:
        return None
    return as_answer(case, reply, context.index(asked), state["anchor"], state["failures"])


def look_again(state: AskState, context: Context) -> Update:
    """The second look is closer: frames where words gave nothing, and more of them."""
    plan = requesting(state["plan"], SEEING, state["asked"].question)
    return {"plan": plan, "looks": state["looks"] + 1}
