"""What flows through the ask graph: times and references, never pixels."""

import operator
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, NotRequired

from langchain_core.messages import AnyMessage
from langgraph.channels import EphemeralValue
from langgraph.config import get_stream_writer
from langgraph.graph.message import add_messages
from typing_extensions import TypedDict  # typing's gives Studio no schema on Python 3.11

from scrubjay.evidence import Answer, Evidence, Usage
from scrubjay.index.video import VideoIndex
from scrubjay.index.view import View
from scrubjay.ingest.files import Progress
from scrubjay.library.indexing import Indexer
from scrubjay.method import Method
from scrubjay.models.registry import Models
from scrubjay.operations import OpenVideo
from scrubjay.plan import Plan
from scrubjay.question import Asked, Fusion, MultiVideo, Planned, Trail, Turn
from scrubjay.scale.sharing import SharingIndexer
from scrubjay.strategies.agent import led_method
from scrubjay.strategies.protocol import Strategy
from scrubjay.toolbox import observers
from scrubjay.tooling.base import Tool

Across = MultiVideo  # saved threads of format 1 name it so, and the other types by this module


class AskInput(TypedDict):
    # A thread keeps its video. The rest belongs to one question and must not carry over.
    video: NotRequired[str | list[str]]
    question: NotRequired[Annotated[str, EphemeralValue]]
    options: NotRequired[Annotated[list[str] | None, EphemeralValue]]
    at: NotRequired[Annotated[float | str | None, EphemeralValue]]
    since: NotRequired[Annotated[str | None, EphemeralValue]]
    until: NotRequired[Annotated[str | None, EphemeralValue]]
    messages: NotRequired[Annotated[list[AnyMessage], add_messages]]


def _add(totals: dict[str, float], more: dict[str, float]) -> dict[str, float]:
    return totals | {node: totals.get(node, 0.0) + seconds for node, seconds in more.items()}


class AskOutput(TypedDict):
    answer: Answer
    plan: Plan
    span: list[float]  # the part of the video that the question is about
    evidence: list[Evidence]  # after fusion, in time order
    fusion: Fusion | None
    timings: Annotated[dict[str, float], _add]  # seconds by node
    messages: Annotated[list[AnyMessage], add_messages]


class AskState(AskInput, AskOutput, total=False):  # type: ignore[misc]
    turn: Turn
    planned: Planned
    multi_video: MultiVideo | None
    answers: list[Answer]  # from the videos asked so far
    asked: Asked
    anchor: list[Evidence]  # what the question's time was found by
    found: Annotated[dict[str, list[Evidence]], operator.or_]  # by tool
    failures: Annotated[dict[str, str], operator.or_]
    looks: int
    trail: Trail | None  # of a model that leads
    usage: Annotated[Usage, operator.add]
    model_notes: Annotated[list[str], operator.add]
    then: str  # the node that follows `answer` or `think`


Update = dict[str, Any]


@dataclass(frozen=True)
class Context:
    """What the nodes of one graph share. It holds live objects, so it stays out of the state."""

    models: Models
    strategy: Strategy
    tools: list[Tool]  # all that are switched on
    consulted: list[Tool]  # those that are nodes

    @property
    def method(self) -> Method:
        method = self.models.settings.method
        return led_method(method) if self.strategy.is_led else method

    @property
    def indexer(self) -> Indexer:
        captions = self.models.settings.captions or self.method.captions
        return SharingIndexer(self.models, observers(self.tools, captions=captions))

    def index(self, asked: Asked) -> VideoIndex:
        index = VideoIndex.open(self.models.settings.home, asked.key)
        return index if asked.stream else index.named(asked.video)

    def view(self, asked: Asked) -> AbstractContextManager[View]:
        models = self.models
        return self.index(asked).view(
            models.embed_text, asked.now_s, cache=models.settings.cache, from_s=asked.from_s
        )

    @contextmanager
    def opened(self, asked: Asked) -> Iterator[OpenVideo]:
        with self.view(asked) as view:
            yield OpenVideo(
                self.index(asked), view, self.models, self.tools, self.method, streamed_progress(),
                may_index=not asked.is_partial,
            )  # fmt: skip


def streamed_progress() -> Progress:
    write = get_stream_writer()
    return lambda done_s, total_s: write({"indexed_s": done_s, "total_s": total_s})
