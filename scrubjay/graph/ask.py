"""The ask graph's wiring."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Overwrite

from scrubjay.graph.answer import answer, look_again
from scrubjay.graph.checkpoints import register_state_types
from scrubjay.graph.consult import consult
from scrubjay.graph.decompose import decompose
from scrubjay.graph.ensure_index import ensure_index, next_video
from scrubjay.graph.follow_up import follow_up
from scrubjay.graph.fuse import fuse
from scrubjay.graph.locate import locate
from scrubjay.graph.loop import act, think
from scrubjay.graph.state import AskInput, AskOutput, AskState, Context, Update
from scrubjay.index import catalog
from scrubjay.ingest.pause import asking
from scrubjay.models.meter import Meter, metered
from scrubjay.models.registry import Models
from scrubjay.settings import Settings
from scrubjay.strategies.registry import choose_strategy
from scrubjay.toolbox import Tools, assemble, consulted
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
    models = Models(settings)
    context = Context(models, choose_strategy(models), assembled, consulted(assembled, settings))
    register_state_types()
    graph = StateGraph(AskState, input_schema=AskInput, output_schema=AskOutput)

    def add(name: str, node: Node, **options: Any) -> None:
        graph.add_node(name, _timed(name, node, context), **options)

    add("follow_up", follow_up)
    add("decompose", decompose)
    add("ensure_index", ensure_index)
    add("locate", locate)
    add("fuse", fuse, defer=True)  # waits for the longest chain of tools
    add("answer", answer)
    graph.add_edge(START, "follow_up")
    graph.add_edge("follow_up", "decompose")
    graph.add_edge("decompose", "ensure_index")
    graph.add_edge("ensure_index", "locate")

    if context.strategy.is_led:
        add("think", think)
        add("act", act)
        graph.add_edge("fuse", "think")
        graph.add_conditional_edges("think", _then, ["act", "think", "answer"])
        graph.add_edge("act", "think")
        graph.add_edge("answer", END)
        before_tools = ["locate"]
    else:
        add("look_again", look_again)
        add("next_video", next_video)
        graph.add_edge("fuse", "answer")
        graph.add_conditional_edges(
            "answer", _then, ["look_again", "next_video", "ensure_index", END]
        )
        graph.add_edge("next_video", "locate")
        before_tools = ["locate", "look_again"]

    names = [tool.name for tool in context.consulted]
    for tool in context.consulted:
        add(tool.name, partial(consult, tool=tool))
        if upstream := [name for name in tool.after if name in names]:
            graph.add_edge(upstream if len(upstream) > 1 else upstream[0], tool.name)
        for node in () if upstream else before_tools:
            graph.add_edge(node, tool.name)
        if not any(tool.name in other.after for other in context.consulted):
            graph.add_edge(tool.name, "fuse")
    for node in () if names else before_tools:
        graph.add_edge(node, "fuse")
    return graph.compile(checkpointer, name="scrubjay")


def _then(state: AskState) -> str:
    return state["then"]


def _timed(name: str, node: Node, context: Context) -> Any:
    def run(state: AskState) -> Update:
        began, first = time.perf_counter(), name == "follow_up"
        live = name not in ("follow_up", "decompose", "ensure_index") and state["asked"].stream
        home = context.models.settings.home
        pause = asking(catalog.folder(home, state["asked"].key)) if live else nullcontext()
        with pause, inside_graph(), metered() as meter:
            update = node(state, context)
        spent: Update = {"timings": {name: time.perf_counter() - began}}
        if first or meter != Meter():
            spent |= {"usage": meter.usage, "model_notes": meter.notes}
        return update | {key: Overwrite(own) if first else own for key, own in spent.items()}

    return run
