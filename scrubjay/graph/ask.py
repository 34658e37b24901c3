"""The ask graph's wiring."""

import copy
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Overwrite

from scrubjay.evidence import Answer, Citation, Evidence
from scrubjay.graph.answer import answer, look_again
from scrubjay.graph.consult import consult
from scrubjay.graph.decompose import decompose
from scrubjay.graph.ensure_index import ensure_index, next_video
from scrubjay.graph.follow_up import follow_up
from scrubjay.graph.fuse import fuse
from scrubjay.graph.locate import locate
from scrubjay.graph.state import (
    Across,
    Asked,
    AskInput,
    AskOutput,
    AskState,
    Context,
    Fusion,
    Turn,
    Update,
)
from scrubjay.index import catalog
from scrubjay.ingest.attention import asking
from scrubjay.models.cast import Models
from scrubjay.plan import Plan
from scrubjay.records import Box
from scrubjay.settings import Settings
from scrubjay.tools.registry import Tools, assemble, consulted
from scrubjay.tracing import inside_graph

Node = Callable[[AskState, Context], Update]
Graph = CompiledStateGraph[Any, Any, Any, Any]


def build_graph(
    settings: Settings | None = None,
    tools: Tools = (),
    checkpointer: BaseCheckpointSaver[Any] | None = None,
) -> Graph:
    """The compiled ask graph. Models load when a question first needs them."""
    settings = settings or Settings()
    assembled = assemble(settings, tools)
    context = Context(Models(settings), assembled, consulted(assembled, settings))
    graph = StateGraph(AskState, input_schema=AskInput, output_schema=AskOutput)

    def add(name: str, node: Node, **options: Any) -> None:
        graph.add_node(name, _timed(name, node, context), **options)

    add("follow_up", follow_up)
    add("ensure_index", ensure_index)
    add("decompose", decompose)
    add("locate", locate)
    add("fuse", fuse, defer=True)  # waits for the longest chain of tools
    add("answer", answer)
    add("look_again", look_again)
    add("next_video", next_video)
    graph.add_edge(START, "follow_up")
    graph.add_edge("follow_up", "ensure_index")
    graph.add_edge("next_video", "decompose")
    graph.add_edge("ensure_index", "decompose")
    graph.add_edge("decompose", "locate")

    names = [tool.name for tool in context.consulted]
    for tool in context.consulted:
        add(tool.name, partial(consult, tool=tool))
        if upstream := [name for name in tool.after if name in names]:
            graph.add_edge(upstream if len(upstream) > 1 else upstream[0], tool.name)
        else:
            graph.add_edge("locate", tool.name)
            graph.add_edge("look_again", tool.name)
        if not any(tool.name in other.after for other in context.consulted):
            graph.add_edge(tool.name, "fuse")
    if not names:
        graph.add_edge("locate", "fuse")
        graph.add_edge("look_again", "fuse")

    graph.add_edge("fuse", "answer")
    graph.add_conditional_edges(
        "answer", lambda state: state["then"], ["look_again", "next_video", END]
    )
    return graph.compile(_trusting(checkpointer), name="scrubjay")


def _timed(name: str, node: Node, context: Context) -> Any:
    def run(state: AskState) -> Update:
        began, first = time.perf_counter(), name == "follow_up"
        live = not first and name != "ensure_index" and state["asked"].stream
        home = context.models.settings.home
        pause = asking(catalog.folder(home, state["asked"].key)) if live else nullcontext()
        with pause, inside_graph():
            update = node(state, context)
        timing = {name: time.perf_counter() - began}
        return update | {"timings": Overwrite(timing) if first else timing}

    return run


def _trusting(checkpointer: BaseCheckpointSaver[Any] | None) -> BaseCheckpointSaver[Any] | None:
    """The same checkpointer, told that our state's types are safe to load."""
    if checkpointer is None or type(getattr(checkpointer, "serde", None)) is not JsonPlusSerializer:
        return checkpointer
    ours = [Across, Answer, Asked, Box, Citation, Evidence, Fusion, Plan, Turn]
    trusting = copy.copy(checkpointer)
    trusting.serde = JsonPlusSerializer(allowed_msgpack_modules=ours)
    return trusting
