"""The nodes in which a model leads: it thinks, and what it calls for is done."""

from langgraph.config import get_stream_writer
from langgraph.errors import GraphBubbleUp

from scrubjay.graph.state import AskState, Context, Update, streamed_progress
from scrubjay.question import Candidate
from scrubjay.records import Span
from scrubjay.strategies.agent import leading, opening
from scrubjay.strategies.agent.actions import Actions
from scrubjay.strategies.period import period_notes


def think(state: AskState, context: Context) -> Update:
    asked, plan, span = state["asked"], state["plan"], Span(*state["span"])
    actions = _actions(state, context)
    trail = state["trail"] or opening.first_trail(actions, state["evidence"], plan, span)
    notes = asked.notes + period_notes(asked, plan, span, context.index(asked))
    trail = leading.think(trail, actions, state["turn"], notes)
    is_due = any(not step.result for step in trail.steps)
    return {"trail": trail, "then": "answer" if trail.reply else "act" if is_due else "think"}


def act(state: AskState, context: Context) -> Update:
    trail, actions, write = state["trail"], _actions(state, context), get_stream_writer()
    assert trail is not None
    for number, step in enumerate(trail.steps, 1):
        if not step.result:
            write({"step": step.model_dump()})
            # That error is how `interrupt` pauses a run.
            trail = leading.take_step(trail, number, actions, passing=GraphBubbleUp)
    return {"trail": trail}


def _actions(state: AskState, context: Context) -> Actions:
    asked, several = state["asked"], state["multi_video"]
    first = Candidate(
        video=asked.video, key=asked.key, start_s=asked.from_s, end_s=asked.now_s,
        is_partial=asked.is_partial,
    )  # fmt: skip
    others = [*several.candidates[1:], *several.others] if several else []
    return Actions(
        [first, *others], context.models, context.tools, context.method, streamed_progress()
    )
