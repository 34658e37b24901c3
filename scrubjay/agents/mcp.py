"""The tools as an MCP server. Work that outlasts a client's time limit carries on between calls."""

import inspect
import json
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import anyio
from mcp.server.mcpserver import Context, Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from scrubjay.agents.toolkit import Pictures, Toolkit, explaining, reporting, resigned
from scrubjay.api.access import Access

PATIENCE_S = 45.0  # the least patient clients wait for 60
POLL_S = 0.02
KEPT_S = 300.0  # how long a result waits for its call to be made again


@dataclass
class _Work:
    result: Future[Any] = field(default_factory=Future)
    stages: dict[str, float] = field(default_factory=dict)  # the share that is done of each
    label: str = "Working"
    ended: float = float("inf")

    def run(self, tool: Callable[..., Any], arguments: dict[str, Any]) -> None:
        reporting.set(self._report)
        try:
            self.result.set_result(tool(**arguments))
        except Exception as error:  # raised again in the call that takes the result
            self.result.set_exception(error)
        self.ended = time.monotonic()

    def _report(self, label: str, done_s: float, total_s: float | None) -> None:
        self.stages = self.stages | {label: min(done_s / (total_s or 1e9), 1.0)}
        self.label = label


def build_server(access: Access) -> MCPServer:
    server = MCPServer(
        "scrubjay",
        instructions="Answers questions about local videos and streams, and cites the moments.",
        version=version("scrubjay"),
        log_level="WARNING",
    )
    hints = ToolAnnotations(
        destructive_hint=False, idempotent_hint=True, open_world_hint=access.urls
    )
    for tool in Toolkit(access).tools(_images):
        server.add_tool(_in_time(explaining(tool, ToolError)), annotations=hints)
    return server


def _in_time(tool: Callable[..., Any]) -> Callable[..., Any]:
    running: dict[str, _Work] = {}

    async def call(context: Context, **arguments: Any) -> Any:
        for stale in [key for key in running if running[key].ended < time.monotonic() - KEPT_S]:
            del running[stale]
        key, deadline, told = (
            json.dumps(arguments, sort_keys=True),
            time.monotonic() + PATIENCE_S,
            0.0,
        )
        if (work := running.get(key)) is None:
            work = running[key] = _Work()
            threading.Thread(target=work.run, args=(tool, arguments), daemon=True).start()
        while True:
            is_done = work.result.done()
            # The protocol wants a number that only rises, so each stage counts for one.
            if (done := sum(work.stages.values())) > told:
                await context.report_progress(told := done, None, work.label)
            if is_done:
                running.pop(key, None)
                return work.result.result()
            if time.monotonic() > deadline:
                share = f": {work.stages[work.label]:.0%}" if work.label in work.stages else ""
                text = f"{work.label}{share}. Make the same call again to wait for its result."
                return {"status": "working", "text": text}
            await anyio.sleep(POLL_S)

    return resigned(call, tool, inspect.signature(tool).return_annotation, context=Context)


def _images(pictures: Pictures) -> list[Any]:
    return [part for label, jpeg in pictures for part in (label, Image(data=jpeg, format="jpeg"))]
