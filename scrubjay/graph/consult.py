"""The node that runs one tool."""

import logging

from langgraph.errors import GraphBubbleUp

from scrubjay.errors import ScrubjayError
from scrubjay.graph.state import AskState, Context, Update
from scrubjay.records import Span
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
    is_unseen = asked.is_speech_only and tool.track != "speech"
    if request is None or done or is_unseen or (is_nowhere and asked.now_s > 0):
        return {}
    cited = state["turn"].cited
    followed_s = cited.start_s if cited and cited.video == asked.video else None
    with context.opened(asked) as video:
        inquiry = Inquiry(
            asked.question, asked.options, plan, request, span, asked.live, video.view,
            context.models, context.method, upstream, followed_s,
        )  # fmt: skip
        try:
            return {"found": {tool.name: video.gather(tool, inquiry)}}
        except (ScrubjayError, GraphBubbleUp):  # the second is how `interrupt` pauses a run
            raise
        except Exception as error:  # a tool may raise anything; the answer will name it
            logger.debug("The %s tool failed", tool.name, exc_info=True)
            failure = {tool.name: f"{type(error).__name__}: {error}"}
            return {"found": {tool.name: []}, "failures": failure}
