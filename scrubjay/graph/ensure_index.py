"""The nodes that choose the video to ask, and bring its index as far as the question needs."""

from langgraph.types import Overwrite

from scrubjay.errors import InputError
from scrubjay.graph.state import AskState, Context, Update, streamed_progress
from scrubjay.library.opening import open_video
from scrubjay.library.scope import Period, named
from scrubjay.question import Candidate
from scrubjay.strategies.multi_video import shortlist


def ensure_index(state: AskState, context: Context) -> Update:
    turn, planned, models = state["turn"], state["planned"], context.models
    if planned.joining is None:
        return _open(state, Candidate(video=turn.videos[0]), context) | {"multi_video": None}
    if turn.at_s is not None:
        raise InputError("`at` is a time in one video. Give one, and no dates.")
    period = Period.of(turn.since, turn.until)
    scope = named(turn.videos, period, context.indexer, streamed_progress())
    several = shortlist(turn, planned, scope, models, is_led=context.strategy.is_led)
    return _open(state, several.candidates[0], context) | {"multi_video": several}


def next_video(state: AskState, context: Context) -> Update:
    several = state["multi_video"]
    assert several is not None
    return _open(state, several.candidates[len(state["answers"])], context)


def _open(state: AskState, candidate: Candidate, context: Context) -> Update:
    asked, failures = open_video(
        state["turn"], state["planned"], candidate, context.indexer, streamed_progress()
    )
    # The next question, or the next video, must not inherit these.
    return {
        "asked": asked,
        "looks": 1,
        "trail": None,
        "found": Overwrite({}),
        "failures": Overwrite(failures),
    }
