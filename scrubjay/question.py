"""A question at each stage on its way to a video."""

from typing import Literal

from pydantic import BaseModel

from scrubjay.clock import format_time, format_wall
from scrubjay.evidence import Answer, Citation
from scrubjay.plan import Plan

Relation = Literal["before", "after", "during"]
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


class Planned(BaseModel):
    """A turn's one plan, before it is fitted to any video."""

    question: str  # as it is put to each video
    plan: Plan
    joining: Joining | None = None  # None for a question of one video
    notes: list[str] = []


class Candidate(BaseModel):
    video: str
    start_s: float = 0.0
    end_s: float = 1e12  # JSON has no infinity
    key: str = ""
    is_partial: bool = False  # a batch is still indexing it, and it is asked as it stands


class MultiVideo(BaseModel):
    """How a question is put to many videos."""

    joining: Joining
    candidates: list[Candidate]  # likeliest first
    notes: list[str]
    total: int = 0  # the videos that the question covers
    answer: Answer | None = None  # if search alone gives it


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
    is_partial: bool = False  # someone else is indexing it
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
