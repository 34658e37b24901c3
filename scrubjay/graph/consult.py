"""The node that runs one tool."""

import logging
import math
from functools import partial
from pathlib import Path

from langgraph.errors import GraphBubbleUp

from scrubjay.errors import ScrubjayError
from scrubjay.evidence import Evidence
from scrubjay.graph.ensure_index import streamed_progress
from scrubjay.graph.state import AskState, Context, Update
from scrubjay.library.indexing import Indexer
from scrubjay.question import Asked
from scrubjay.records import Span
from scrubjay.toolbox import observers
from scrubjay.tooling.base import Inquiry, Tool

logger = logging.getLogger("scrubjay")


def consult(state: AskState, context: Context, tool: Tool) -> Update:
    asked, plan, span = state["asked"], state["plan"], Span(*state["span"])
    request = plan.request(tool.name)
    upstream = {name: state["found"].get(name, []) for name in tool.after}
    # On a second look, a tool that has run does so again only if it has something new to go on.
    done = tool.name in state["found"] and (not tool.after or state["found"][tool.name])
    # What a time is relative to may be on a track that has not been made yet.
    is_nowhere = span.end_s <= span.start_s and not (tool.on_demand and plan.when.anchor)
    if request is None or done or (is_nowhere and asked.now_s > 0):
        return {}
    cited = state["turn"].cited
    followed_s = cited.start_s if cited and cited.video == asked.video else None
    with context.view(asked) as view:
        inquiry = Inquiry(
            asked.question, asked.options, plan, request, span, asked.live, view,
            context.models, context.method, upstream, followed_s,
            partial(_observe, tool, asked, context),
        )  # fmt: skip
        try:
            found = [_checked(item, tool, asked.now_s) for item in tool.gather(inquiry) or ()]
        except (ScrubjayError, GraphBubbleUp):  # the second is how `interrupt` pauses a run
            raise
        except Exception as error:  # a tool may raise anything; the answer will name it
            logger.debug("The %s tool failed", tool.name, exc_info=True)
            failure = {tool.name: f"{type(error).__name__}: {error}"}
            return {"found": {tool.name: []}, "failures": failure}
    return {"found": {tool.name: [item for item in found if item.start_s <= asked.now_s]}}


def _observe(tool: Tool, asked: Asked, context: Context) -> None:
    if asked.stream or asked.is_partial:  # it has a writer already
        return
    indexer = Indexer(context.models, observers(context.tools, captions=False, on_demand=True))
    until_s = math.inf if context.index(asked).is_whole and not asked.live else asked.now_s
    path = Path(asked.video).expanduser()
    indexed = indexer.one(path, streamed_progress(), until_s=until_s, only=[tool.track])
    if why := indexed.failures.get(tool.name):
        raise RuntimeError(why)


def _checked(item: Evidence, tool: Tool, now_s: float) -> Evidence:
    if not isinstance(item, Evidence):
        raise TypeError(f"gather must give Evidence, not {type(item).__name__}")
    if item.track and item.end_s <= now_s:
        return item
    return item.model_copy(
        update={"track": item.track or tool.track, "end_s": min(item.end_s, now_s)}
    )
