"""LangSmith traces hold transcripts and frames, so LANGSMITH_TRACING alone does not send ours.

The exception is a graph from `build_graph`: it is an ordinary LangGraph graph, in its caller's hands.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

T = TypeVar("T")

_in_graph = ContextVar("in_graph", default=False)


@contextmanager
def inside_graph() -> Iterator[None]:
    """Whoever invoked the graph has chosen for all that its nodes do."""
    token = _in_graph.set(True)
    try:
        yield
    finally:
        _in_graph.reset(token)


@contextmanager
def traced_if(enabled: bool) -> Iterator[None]:
    from langsmith import tracing_context

    if _in_graph.get():
        yield
        return
    with tracing_context(enabled=enabled):
        yield


def stream_traced_if(enabled: bool, items: Iterator[T]) -> Iterator[T]:
    """The choice holds while an item is made, and not while the caller handles it."""

    def each() -> Iterator[tuple[T]]:
        with traced_if(enabled):
            yield from ((item,) for item in items)

    context, made = copy_context(), each()
    try:
        while wrapped := context.run(next, made, None):
            yield wrapped[0]
    finally:
        context.run(made.close)  # type: ignore[attr-defined]
