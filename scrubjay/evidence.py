"""What tools find, and what a user gets back."""

import math
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from scrubjay.contact_sheet import contact_sheet
from scrubjay.errors import InputError
from scrubjay.records import Box, Record, Span

MAX_CITATION_S = 30.0
CHAPTERS = "chapters"  # evidence for questions on the whole video, which is cited whole
SURE = 0.88

Status = Literal["answered", "quoted", "unsure", "not_found"]


class Evidence(BaseModel):
    """A span that may bear on the question: words, a frame, or both."""

    model_config = ConfigDict(frozen=True)

    start_s: float
    end_s: float
    text: str = ""
    track: str = ""  # the tool's own, if left out
    score: float = 1.0  # relevance, from 0 to 1
    frame_s: float | None = None  # a frame to look at
    frame_uri: str | None = None  # set by fusion, so that a trace links to the frame
    boxes: list[Box] = []
    query: int = 0  # which of the plan's queries it is for
    context: str = ""  # the text with the words around it, for a reader
    data: dict[str, Any] = {}  # JSON, from a user's tool for the tools that run after it

    # Of speech.
    language: str = "en"
    speaker: str = ""

    # Of frames.
    rank: int = 0  # the order in which it was chosen, from the best
    is_newest: bool = False  # it is here only because it shows the present
    option_odds: list[float] = []  # the log-odds that it shows each option
    grades: dict[str, float] = {}  # from 1 to 5 on each axis, if the vision model scored it
    features: list[float] = []  # the mean of that model's visual tokens
    appearance: int | None = None  # which of its subject's separate times on screen it is in
    since_s: float | None = None  # when that appearance began

    # Of chapters.
    title: str = ""
    lead: str = ""  # its most telling sentence
    key_frame_s: float | None = None

    @classmethod
    def of(cls, record: Record, **fields: Any) -> "Evidence":
        given = {"start_s": record.start_s, "end_s": record.end_s, "text": record.text}
        spoken = {
            name: record.data[name] for name in ("language", "speaker") if name in record.data
        }
        return cls.model_validate(given | spoken | {"boxes": record.boxes} | fields)

    def but(self, **fields: Any) -> "Evidence":
        """A copy with some fields changed."""
        return self.model_copy(update=fields)

    @property
    def span(self) -> Span:
        return Span(self.start_s, self.end_s)

    @property
    def is_sure(self) -> bool:
        """Whether these words bear on the question beyond doubt."""
        return bool(self.text) and self.score >= SURE

    @property
    def passage(self) -> str:
        return self.context or self.text


def to_score(log_odds: float) -> float:
    """Calibrated log-odds as a probability."""
    return 1 / (1 + math.exp(min(-log_odds, 700)))  # beyond which exp overflows


def to_log_odds(score: float) -> float:
    score = min(max(score, 1e-6), 1 - 1e-6)
    return math.log(score / (1 - score))


class Citation(BaseModel):
    video: str
    start_s: float
    end_s: float
    track: str
    text: str
    frame_s: float | None = None
    frame_uri: str | None = None
    boxes: list[Box] = []
    clock: str = ""  # the start as people read it: a position, or a camera's time of day
    media_uri: str | None = None  # plays the span

    @classmethod
    def of(cls, evidence: Evidence, video: str) -> "Citation":
        """At most `MAX_CITATION_S` long, keeping the evidence's frame inside."""
        start_s, end_s = evidence.span
        longest_s = math.inf if evidence.track == CHAPTERS else MAX_CITATION_S
        if evidence.frame_s is not None:
            latest_s = min(evidence.frame_s - longest_s / 2, end_s - longest_s)
            start_s = max(start_s, latest_s)
        start_s = round(start_s, 2)
        return cls(
            video=video,
            start_s=start_s,
            end_s=min(round(end_s, 2), start_s + longest_s - 0.01),
            **evidence.model_dump(include={"track", "text", "frame_s", "frame_uri", "boxes"}),
        )


class Claim(BaseModel):
    """A sentence of an answer, with the places in the answer's `citations` that it rests on."""

    text: str
    citations: list[int] = []


class Step(BaseModel):
    """One thing that a model did on its way to an answer."""

    action: str
    arguments: dict[str, Any] = {}
    thought: str = ""  # what it wrote beside the call
    result: str = ""


class Usage(BaseModel):
    calls: int = 0
    input_tokens: int = 0  # as far as the model reports them
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in self})


class Illustrated(BaseModel, ABC):
    """A text that shows with its moments as a contact sheet, in a notebook or as a page."""

    text: str

    def save(self, path: str | Path) -> None:
        """Writes one HTML file that holds its own pictures."""
        try:
            Path(path).expanduser().write_text(self.page(), "utf-8", "replace")
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from error

    def page(self) -> str:
        return self._sheet(page=True)

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self._sheet(page=False)

    @abstractmethod
    def _sheet(self, *, page: bool) -> str: ...


class Answer(Illustrated):
    choice: str | None = None  # with options, always the likeliest letter
    found: bool  # whether the status is "answered" or "quoted"
    status: Status = "answered"
    citations: list[Citation] = []  # best first
    notes: list[str] = []  # gaps, damage, and tools that could not be consulted
    claims: list[Claim] = []  # of an answer that was found

    # Under the agent strategy.
    steps: list[Step] = []
    usage: Usage | None = None

    @model_validator(mode="after")
    def _status_agrees(self) -> Self:
        """An answer in a saved thread or an old run has only `found`."""
        if not self.found and self.status in ("answered", "quoted"):
            self.status = "not_found"
        return self

    def _sheet(self, *, page: bool) -> str:
        return contact_sheet(self.text, self.citations, self.notes, page=page)


class Chapter(BaseModel):
    start_s: float
    end_s: float
    title: str
    text: str  # what is said, written or shown in it
    clock: str = ""
    frame_s: float | None = None
    frame_uri: str | None = None
    media_uri: str | None = None


class Summary(Illustrated):
    chapters: list[Chapter]
    notes: list[str] = []

    def _sheet(self, *, page: bool) -> str:
        return contact_sheet(self.text, self.chapters, self.notes, page=page)
