"""Ask long videos and live streams questions, with local models and cited moments."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# These libraries report home by default, and read their switches once, as they start.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

if TYPE_CHECKING:
    from scrubjay.api import ask as ask
    from scrubjay.api import export as export
    from scrubjay.api import index_video as index_video
    from scrubjay.errors import ScrubjayError as ScrubjayError
    from scrubjay.evidence import Answer as Answer
    from scrubjay.evidence import Citation as Citation
    from scrubjay.evidence import Evidence as Evidence
    from scrubjay.graph.ask import build_graph as build_graph
    from scrubjay.live.notify import Alert as Alert
    from scrubjay.live.session import Session as Session
    from scrubjay.live.session import watch as watch
    from scrubjay.plan import Plan as Plan
    from scrubjay.records import Record as Record
    from scrubjay.settings import Settings as Settings
    from scrubjay.tools.base import Feed as Feed
    from scrubjay.tools.base import Inquiry as Inquiry
    from scrubjay.tools.base import Tool as Tool

# Resolved on first use, so that `import scrubjay` costs nothing.
_EXPORTS = {
    "Answer": "evidence",
    "Citation": "evidence",
    "Evidence": "evidence",
    "Feed": "tools.base",
    "Inquiry": "tools.base",
    "Plan": "plan",
    "Record": "records",
    "ScrubjayError": "errors",
    "Settings": "settings",
    "Tool": "tools.base",
    "Session": "live.session",
    "Alert": "live.notify",
    "ask": "api",
    "build_graph": "graph.ask",
    "export": "api",
    "index_video": "api",
    "watch": "live.session",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'scrubjay' has no attribute {name!r}")
    return getattr(import_module(f"scrubjay.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
