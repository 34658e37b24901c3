"""Telling LangGraph that our state's types are safe to load from a checkpoint."""

from langgraph.checkpoint.serde import _msgpack

from scrubjay.evidence import Answer, Citation, Evidence, Usage
from scrubjay.plan import Plan
from scrubjay.question import Asked, Fusion, MultiVideo, Planned, Trail, Turn
from scrubjay.records import Box

_TYPES = (
    Answer,
    Asked,
    Box,
    Citation,
    Evidence,
    Fusion,
    MultiVideo,
    Plan,
    Planned,
    Trail,
    Turn,
    Usage,
)
_OF_FORMAT_1 = {("scrubjay.graph.state", name) for name in ("Across", "Asked", "Fusion", "Turn")}


def register_state_types() -> None:
    """A parent graph's checkpointer is out of our hands, and LangGraph has no public list."""
    _msgpack.SAFE_MSGPACK_TYPES |= {(t.__module__, t.__name__) for t in _TYPES} | _OF_FORMAT_1
