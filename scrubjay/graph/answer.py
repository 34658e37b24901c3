"""The nodes that answer, or ask for a second look."""

from collections.abc import Callable

from langgraph.graph import END

from scrubjay.evidence import Answer
from scrubjay.graph.follow_up import as_message
from scrubjay.graph.state import AskState, Context, Update
from scrubjay.graph.token_stream import TokenStream
from scrubjay.models import meter
from scrubjay.records import Span
from scrubjay.strategies.case import Case
from scrubjay.strategies.citing import as_answer
from scrubjay.strategies.multi_video import joined
from scrubjay.strategies.planning import SEEING, requesting

MAX_LOOKS = 2
SPEECH_ONLY = "This is from the speech alone. The picture is indexed when a question needs it."


def answer(state: AskState, context: Context) -> Update:
    several, stream = state["multi_video"], TokenStream()
    # Of many videos, a later one may answer better, and a stream cannot take words back.
    say = stream.say if several is None or len(several.candidates) == 1 else lambda _: None
    result = (several and several.answer) or _of_this_video(state, context, say)
    if state["asked"].is_speech_only:
        if not (result and result.found and any(item.is_sure for item in state["evidence"])):
            planned = state["planned"].model_copy(update={"may_need_only_speech": False})
            return {"planned": planned, "then": "ensure_index"}
        result.notes.append(SPEECH_ONLY)
    if result is None:
        return {"then": "look_again"}
    answers = [*state["answers"], result]
    if several and context.strategy.is_led:  # it has been to every video that it wanted
        result, several = result.model_copy(update={"notes": several.notes + result.notes}), None
    is_settled = several and several.joining == "first" and result.status == "answered"
    if several and not (is_settled or several.answer) and len(answers) < len(several.candidates):
        return {"answers": answers, "then": "next_video"}
    result = joined(several, answers) if several else result
    spent = meter.reading()
    result.notes = list(dict.fromkeys([*result.notes, *state.get("model_notes", ()), *spent.notes]))
    result.usage = state["usage"] + spent.usage if context.strategy.is_led else None
    stream.say(result.text)
    message = as_message(result, state["turn"], stream.message_id)
    return {"answer": result, "then": END, "messages": [message]}


def _of_this_video(state: AskState, context: Context, say: Callable[[str], None]) -> Answer | None:
    """None if a second look may do better."""
    asked, method = state["asked"], context.method
    is_last_look = state["looks"] >= MAX_LOOKS or not method.second_look
    with context.view(asked) as view:
        case = Case(
            asked, state["plan"], Span(*state["span"]), state["evidence"], context.index(asked),
            view, context.models, method, is_last_look, say, trail=state.get("trail"),
        )  # fmt: skip
        reply = context.strategy.answer(case)
    if reply is None:
        return None
    return as_answer(case, reply, state["anchor"], state["failures"])


def look_again(state: AskState, context: Context) -> Update:
    """The second look is closer: frames where words gave nothing, and more of them."""
    plan = requesting(state["plan"], SEEING, state["asked"].question)
    return {"plan": plan, "looks": state["looks"] + 1}
