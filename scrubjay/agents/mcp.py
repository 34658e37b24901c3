"""The tools as an MCP server."""

from importlib.metadata import version
from typing import Any

from anyio import from_thread
from mcp.server.mcpserver import Context, Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from scrubjay.agents.toolkit import Time, Toolkit, Video, explaining
from scrubjay.api.access import Access


def build_server(access: Access) -> MCPServer:
    toolkit = Toolkit(access)
    server = MCPServer(
        "scrubjay",
        instructions="Answers questions about local videos and streams, and cites the moments.",
        version=version("scrubjay"),
        log_level="WARNING",
    )

    def frames(video: Video, times: list[Time]) -> Any:
        shown = toolkit.frames(video, times)
        return [part for label, jpeg in shown for part in (label, Image(data=jpeg, format="jpeg"))]

    def index(path: str, context: Context) -> dict[str, Any]:
        stages: dict[str, float] = {}

        def report(label: str, done_s: float, total_s: float | None) -> None:
            # The protocol wants a number that only rises, so each stage counts for one.
            if (share := min(done_s / (total_s or 1e9), 1.0)) > stages.get(label, 0.0):
                stages[label] = share
                from_thread.run(context.report_progress, sum(stages.values()), None, label)

        return toolkit.index(path, report)

    for tool in toolkit.completed(frames, index):
        hints = ToolAnnotations(
            destructive_hint=False, idempotent_hint=True, open_world_hint=access.urls
        )
        server.add_tool(explaining(tool, ToolError), annotations=hints)
    return server
