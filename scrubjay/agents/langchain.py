"""The tools, for a LangChain or LangGraph agent."""

import base64
from collections.abc import Iterable
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from scrubjay.agents.toolkit import Pictures, Toolkit, explaining
from scrubjay.api.access import Access
from scrubjay.library import sources
from scrubjay.settings import Settings
from scrubjay.tracing import traced_if


class _Tool(StructuredTool):
    """Its results hold transcripts and frames, so it is traced only if the setting asks."""

    tracing: bool

    def run(self, *arguments: Any, **named: Any) -> Any:
        with traced_if(self.tracing):
            return super().run(*arguments, **named)

    async def arun(self, *arguments: Any, **named: Any) -> Any:
        with traced_if(self.tracing):
            return await super().arun(*arguments, **named)


def langchain_tools(
    folders: Iterable[sources.Video] | None = None,
    *,
    streams: Iterable[str] = (),
    allow_urls: bool = False,
    settings: Settings | None = None,
) -> list[BaseTool]:
    """The agent reaches the files under `folders`, or else those already indexed, and `streams`."""
    given = None if folders is None else sources.listed(folders)
    chosen = settings or Settings()
    toolkit = Toolkit(Access(given, chosen, streams=streams, urls=allow_urls))

    return [
        _Tool.from_function(
            explaining(tool, ToolException), handle_tool_error=True, tracing=chosen.tracing
        )
        for tool in toolkit.tools(_blocks)
    ]


def _blocks(pictures: Pictures) -> list[dict[str, str]]:
    return [
        block
        for label, jpeg in pictures
        for block in (
            {"type": "text", "text": label},
            {"type": "image", "base64": base64.b64encode(jpeg).decode(), "mime_type": "image/jpeg"},
        )
    ]
