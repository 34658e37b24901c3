"""The ingest graph. LangGraph's steps wait for their slowest node, so it only opens, runs and
closes the pipeline."""

from pathlib import Path
from typing import Any

from langgraph.graph import START, StateGraph
from typing_extensions import TypedDict

from scrubjay.errors import InputError
from scrubjay.graph.ask import Graph
from scrubjay.graph.state import streamed_progress
from scrubjay.index import catalog
from scrubjay.index.video import VideoIndex
from scrubjay.scale.sharing import SharingIndexer
from scrubjay.settings import Settings
from scrubjay.toolbox import Tools


class IngestInput(TypedDict):
    video: str


class IngestState(IngestInput, total=False):
    key: str
    duration_s: float | None
    notes: list[str]
    failures: dict[str, str]
    records: dict[str, int]  # by track


def build_ingest_graph(settings: Settings | None = None, tools: Tools = ()) -> Graph:
    chosen = settings or Settings()
    indexer = SharingIndexer.under(chosen, tools)

    def identify(state: IngestState) -> dict[str, Any]:
        if not state.get("video"):
            raise InputError("No video was given. Pass the path of a file.")
        return {"key": catalog.file_key(chosen.home, Path(state["video"]).expanduser())}

    def observe(state: IngestState) -> dict[str, Any]:
        indexed = indexer.one(Path(state["video"]).expanduser(), streamed_progress())
        return {name: getattr(indexed, name) for name in ("duration_s", "notes", "failures")}

    def report(state: IngestState) -> dict[str, Any]:
        with VideoIndex.open(chosen.home, state["key"]).store() as store:
            return {"records": store.counts()}

    graph = StateGraph(IngestState, input_schema=IngestInput)
    graph.add_sequence([identify, observe, report])
    graph.add_edge(START, "identify")
    return graph.compile(name="scrubjay-ingest")
