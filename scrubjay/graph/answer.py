"""From evidence to the answer. Citations come from the evidence used, never from a model."""

from collections.abc import Callable
from string import ascii_uppercase as LETTERS

from langgraph.graph import END

from scrubjay.evidence import Answer
from scrubjay.graph.across import joined
from scrubjay.graph.answering.case import Case, Reply
from scrubjay.graph.answering.listing import listing
from scrubjay.graph.answering.looking import with_everything, with_few_frames
from scrubjay.graph.answering.reading import guess, read, told_count
from scrubjay.graph.answering.tally import tally
from scrubjay.graph.decompose import SEEING, requesting
from scrubjay.graph.follow_up import as_message
from scrubjay.graph.options import declining
from scrubjay.graph.period import period_notes
from scrubjay.graph.speaking import Speaker
from scrubjay.graph.state import AskState, Context, Update
from scrubjay.index import catalog
from scrubjay.library.citing import cite
from scrubjay.records import Span
from scrubjay.tools.chapters import overview

MAX_LOOKS = 2
MAX_CITATIONS = 8
DOES_NOT_SAY = "The video does not say."


def answer(state: AskState, context: Context) -> Update:
    across, speaker = state["across"], Speaker()
    gathers = across is not None and across.joining != "first"
    result = _of_this_video(state, context, (lambda _: None) if gathers else speaker.say)
    if result is None:
        return {"then": "look_again"}
    answers = [*state["answers"], result]
    if across and len(answers) < len(across.candidates) and (gathers or not result.found):
        return {"answers": answers, "then": "next_video"}
    result = joined(across, answers) if across else result
    speaker.say(result.text)
    message = as_message(result, state["turn"], speaker.message_id)
    return {"answer": result, "then": END, "messages": [message]}


def _of_this_video(state: AskState, context: Context, say: Callable[[str], None]) -> Answer | None:
    """None if a second look may do better."""
    asked, plan, method = state["asked"], state["plan"], context.method
    last_look = state["looks"] >= MAX_LOOKS or not method.second_look
    with context.view(asked) as view:
        case = Case(asked, plan, state["evidence"], view, context.models, method, last_look, say)
        reply = _reply(case)
        unseen = plan.request("windows") is None and plan.goal == "fact"
        if not last_look and (reply.unsure or (unseen and not reply.found)):
            return None
        option = _option(case, reply) if asked.options else None
        notes = asked.notes + period_notes(asked, plan, Span(*state["span"]), context)

    failures = state["failures"]
    notes += [f"The {tool} tool could not be consulted: {why}" for tool, why in failures.items()]
    if reply.found:
        text = reply.text if option is None else asked.options[option]
    elif failures:
        text = f"No answer was found, but {' and '.join(failures)} could not be consulted."
    else:
        text = DOES_NOT_SAY
    used = [*reply.used, *state["anchor"]] if reply.found else []
    first_of_each = {(e.track, e.start_s): e for e in reversed(used)}
    used = [first_of_each[key] for key in dict.fromkeys((e.track, e.start_s) for e in used)]
    used = used if plan.look in ("all", "coverage") else used[:MAX_CITATIONS]
    return Answer(
        text=text,
        choice=None if option is None else LETTERS[option],
        found=reply.found,
        citations=cite(used, asked.video, catalog.folder(context.models.settings.home, asked.key)),
        notes=notes,
    )


def look_again(state: AskState, context: Context) -> Update:
    """The second look is closer: frames where words gave nothing, and more of them."""
    plan = requesting(state["plan"], SEEING, state["asked"].question)
    return {"plan": plan, "looks": state["looks"] + 1}


def _reply(case: Case) -> Reply:
    if not case.method.routing:
        return with_everything(case)
    if case.plan.goal == "list" and not case.options:
        return listing(case)
    if case.chapters and not case.options and case.models.is_small("vision"):
        text = overview(case.view, case.models, case.chapters)
        return Reply(text, used=[c for c in case.chapters if c.text], found=bool(text))
    counts = case.plan.may_be_told and case.plan.goal != "fact"
    if reply := (counts and told_count(case)) or tally(case):
        return reply
    if not case.evidence:
        return Reply(found=False)
    if not case.models.is_small("vision"):
        return with_everything(case)
    return read(case) or with_few_frames(case) or Reply(found=False)


def _option(case: Case, reply: Reply) -> int:
    """With options there is always a likeliest one, even if the video does not say."""
    if not reply.found and (option := declining(case.options)) is not None:
        return option
    if reply.option is not None and (reply.found or case.plan.source == "seen"):
        return reply.option
    if reply.text:
        vectors = case.models.embed_text([reply.text, *case.options])
        return int((vectors[1:] @ vectors[0]).argmax())
    guessed = guess(case)
    if guessed is None:
        guessed = with_everything(case).option if reply.option is None else reply.option
    return guessed or 0
