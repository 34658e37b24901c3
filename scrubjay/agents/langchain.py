"""The tools, for a LangChain or LangGraph agent."""

import base64
from collections.abc import Iterable
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from scrubjay.agents.toolkit import Time, Toolkit, Video, explaining
from scrubjay.api.access import Access
from scrubjay.library import sources
from scrubjay.settings import Settings


def langchain_tools(
    folders: Iterable[sources.Video] | None = None,
    *,
    allow_urls: bool = False,
    settings: Settings | None = None,
) -> list[BaseTool]:
    """With `folders`, the agent can open only what is under them."""
    given = None if folders is None else sources.listed(folders)
    toolkit = Toolkit(Access(given, settings or Settings(), urls=allow_urls))

    def frames(video: Video, times: list[Time]) -> list[dict[str, str]]:
        return [
            block
            for label, jpeg in toolkit.frames(video, times)
            for block in (
                {"type": "text", "text": label},
                {
                    "type": "image",
                    "base64": base64.b64encode(jpeg).decode(),
                    "mime_type": "image/jpeg",
                },
            )
        ]

    def index(path: str) -> dict[str, Any]:
        return toolkit.index(path, lambda *_: None)

    return [
        StructuredTool.from_function(explaining(tool, ToolException), handle_tool_error=True)
        for tool in toolkit.completed(frames, index)
    ]
