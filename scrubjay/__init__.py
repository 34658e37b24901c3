"""Ask long videos and live streams questions, with local models and cited moments."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# These libraries report home by default, and read their switches once, as they start.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

if TYPE_CHECKING:
    from scrubjay.agents.langchain import langchain_tools as langchain_tools
    from scrubjay.api.asking import Conversation as Conversation
    from scrubjay.api.asking import ask as ask
    from scrubjay.api.library import forget as forget
    from scrubjay.api.library import index_video as index_video
    from scrubjay.api.library import index_videos as index_videos
    from scrubjay.api.library import list_videos as list_videos
    from scrubjay.api.library import mirror as mirror
    from scrubjay.api.library import search as search
    from scrubjay.api.reading import clip as clip
    from scrubjay.api.reading import export as export
    from scrubjay.api.reading import frame as frame
    from scrubjay.api.reading import summarize as summarize
    from scrubjay.errors import ScrubjayError as ScrubjayError
    from scrubjay.evidence import Answer as Answer
    from scrubjay.evidence import Chapter as Chapter
    from scrubjay.evidence import Citation as Citation
    from scrubjay.evidence import Evidence as Evidence
    from scrubjay.evidence import Summary as Summary
    from scrubjay.graph.ask import build_graph as build_graph
    from scrubjay.live.notify import Alert as Alert
    from scrubjay.live.session import Session as Session
    from scrubjay.live.session import watch as watch
    from scrubjay.plan import Plan as Plan
    from scrubjay.records import Record as Record
    from scrubjay.settings import Settings as Settings
    from scrubjay.tooling.base import Feed as Feed
    from scrubjay.tooling.base import Inquiry as Inquiry
    from scrubjay.tooling.base import Tool as Tool

# Resolved on first use, so that `import scrubjay` costs nothing.
_EXPORTS = {
    "Alert": "live.notify",
    "Answer": "evidence",
    "Chapter": "evidence",
    "Citation": "evidence",
    "Conversation": "api.asking",
    "Evidence": "evidence",
    "Feed": "tooling.base",
    "Inquiry": "tooling.base",
    "Plan": "plan",
    "Record": "records",
    "ScrubjayError": "errors",
    "Session": "live.session",
    "Settings": "settings",
    "Summary": "evidence",
    "Tool": "tooling.base",
    "ask": "api.asking",
    "build_graph": "graph.ask",
    "clip": "api.reading",
    "export": "api.reading",
    "forget": "api.library",
    "frame": "api.reading",
    "index_video": "api.library",
    "index_videos": "api.library",
    "langchain_tools": "agents.langchain",
    "list_videos": "api.library",
    "mirror": "api.library",
    "search": "api.library",
    "summarize": "api.reading",
    "watch": "live.session",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'scrubjay' has no attribute {name!r}")
    return getattr(import_module(f"scrubjay.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
