"""A question at each stage on its way to a video."""

from typing import Literal

from pydantic import BaseModel

from scrubjay.clock import format_time, format_wall
from scrubjay.evidence import Answer, Citation, Evidence, Step
from scrubjay.plan import Plan

Relation = Literal["before", "after", "during"]
Joining = Literal["first", "names", "sum", "items", "each"]


class Turn(BaseModel):
    """The question, checked, and made to stand without the ones before it."""

    videos: list[str]
    question: str
    typed: str = ""  # the question before it was made to stand alone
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
    is_led: bool = False  # by a model, which may go where the plan does not
    may_need_only_speech: bool = False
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
    others: list[Candidate] = []  # the rest of those videos, for a model that leads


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
    is_speech_only: bool = False  # its picture is indexed only if its speech does not answer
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


class Finding(BaseModel):
    """Evidence as a leading model knows it. Its number is its place in the trail, from 1."""

    evidence: Evidence
    video: int = 0  # its place among the trail's videos
    step: int = 0  # the latest step that found it, or 0 if it was there from the start
    ask: str = ""  # of a frame, for the eyes of a model that has none
    was_shown: bool = False


class Trail(BaseModel):
    """All that a leading model has done and found for one question."""

    videos: list[Candidate]  # the first is the one that was asked first
    findings: list[Finding] = []
    steps: list[Step] = []  # one that has no result is still to be taken
    rounds: int = 0  # the model's replies so far
    shown_steps: int = 0  # how many of the steps it has been told the results of
    notes: list[str] = []  # what it is told of the first video's coverage
    reply: str | None = None  # its last word
    is_cut: bool = False  # which ran out of tokens
