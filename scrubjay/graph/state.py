"""What flows through the ask graph: times and references, never pixels."""

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NotRequired

from langchain_core.messages import AnyMessage
from langgraph.channels import EphemeralValue
from langgraph.graph.message import add_messages
from pydantic import BaseModel
from typing_extensions import TypedDict  # typing's gives Studio no schema on Python 3.11

from scrubjay.clock import format_time, format_wall
from scrubjay.evidence import Answer, Citation, Evidence
from scrubjay.graph.planner.time_phrases import Relation
from scrubjay.index import catalog
from scrubjay.index.cache import Cache
from scrubjay.index.store import Store
from scrubjay.index.view import View
from scrubjay.library.indexing import Indexer
from scrubjay.method import Method
from scrubjay.models.cast import Models
from scrubjay.plan import Plan
from scrubjay.tools.base import Tool
from scrubjay.tools.registry import observers

Joining = Literal["first", "names", "sum", "items", "each"]


class Turn(BaseModel):
    """The question, checked, and made to stand without the ones before it."""

    videos: list[str]
    question: str
    options: list[str] = []
    at_s: float | None = None
    since: str = ""
    until: str = ""
    history: list[tuple[str, str]] = []  # earlier questions and their answers
    cited: Citation | None = None  # the moment that a follow-up refers to
    relation: Relation | None = None  # and how


class Candidate(BaseModel):
    video: str
    start_s: float = 0.0
    end_s: float = 1e12  # JSON has no infinity


class Across(BaseModel):
    """How a question is put to many videos."""

    question: str  # for each of them
    joining: Joining
    candidates: list[Candidate]  # likeliest first
    notes: list[str]


class Asked(BaseModel):
    """The question as it is put to one video, and that video as it stands."""

    video: str
    key: str
    question: str
    options: list[str]
    history: list[tuple[str, str]] = []
    from_s: float = 0.0  # where the dates asked for begin, on a stream
    now_s: float
    behind_s: float = 0.0  # how long ago that was, for a camera that is not being received
    live: bool  # a stream, or a file `at` a time
    stream: bool = False
    origin: float | None = None  # a stream's wall clock at time zero, in Unix seconds
    notes: list[str] = []

    def clock(self, time_s: float) -> str:
        """A position in a file, or a stream's time of day."""
        return format_time(time_s) if self.origin is None else format_wall(self.origin + time_s)


class Fusion(BaseModel):
    """StreamRAG's scores, and the depth of history that they choose."""

    urgency: float
    history_similarity: float
    composite: float
    depth: int  # pieces of history kept for each track; 0 is the latest event alone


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
    across: Across | None
    answers: list[Answer]  # from the videos asked so far
    asked: Asked
    anchor: list[Evidence]  # what the question's time was found by
    found: Annotated[dict[str, list[Evidence]], operator.or_]  # by tool
    failures: Annotated[dict[str, str], operator.or_]
    looks: int
    then: str  # the node that follows `answer`


Update = dict[str, Any]


@dataclass(frozen=True)
class Context:
    """What the nodes of one graph share. It holds live objects, so it stays out of the state."""

    models: Models
    tools: list[Tool]  # all that are switched on
    consulted: list[Tool]  # those that are nodes

    @property
    def method(self) -> Method:
        return self.models.settings.method

    @property
    def indexer(self) -> Indexer:
        captions = self.models.settings.captions or self.method.captions
        return Indexer(self.models, observers(self.tools, captions=captions))

    @contextmanager
    def view(self, asked: Asked) -> Iterator[View]:
        settings = self.models.settings
        path = catalog.index_path(settings.home, asked.key)
        with Store(path) as store:
            cache = Cache(path.parent, enabled=settings.cache)
            yield View(store, asked.now_s, self.models.embed_text, cache)
