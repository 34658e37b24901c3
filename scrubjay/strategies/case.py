"""What each way of answering is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from PIL.Image import Image

from scrubjay.evidence import CHAPTERS, Citation, Claim, Evidence, Status
from scrubjay.index.video import VideoIndex
from scrubjay.index.view import View
from scrubjay.method import Method
from scrubjay.models.registry import Models
from scrubjay.plan import Plan
from scrubjay.question import Asked, Trail
from scrubjay.records import Span
from scrubjay.text import terms


@dataclass(frozen=True)
class Case:
    asked: Asked
    plan: Plan
    span: Span  # the part of the video that the question is about
    evidence: list[Evidence]  # in time order
    index: VideoIndex
    view: View
    models: Models
    method: Method
    is_last_look: bool  # this is the second pass over the evidence, or there will be none
    say: Callable[[str], None]  # takes the answer so far
    notes: list[str] = field(default_factory=list)  # for the answer, whichever way it is reached
    trail: Trail | None = None  # of the model that led

    @property
    def options(self) -> list[str]:
        return self.asked.options

    @property
    def asks_when(self) -> bool:
        """The plan takes many a "when" for a fact, since words may hold a date. A picture cannot."""
        return self.plan.operation == "when" or terms(self.asked.question)[:1] == ["when"]

    @property
    def frames(self) -> list[Evidence]:
        """One for each frame, with its boxes, in the order that they were chosen."""
        pictured = [e for e in self.evidence if e.frame_s is not None]
        pictured.sort(key=lambda e: (e.is_newest, e.rank, -e.score))
        chosen: dict[tuple[float | None, int], Evidence] = {}
        for frame in pictured:
            if frame.boxes or (frame.frame_s, frame.query) not in chosen:
                chosen[frame.frame_s, frame.query] = frame
        return list(chosen.values())

    @property
    def words(self) -> list[Evidence]:
        """The evidence that has text, best first."""
        return sorted((e for e in self.evidence if e.text), key=lambda e: -e.score)

    @property
    def chapters(self) -> list[Evidence]:
        return [e for e in self.evidence if e.track == CHAPTERS]

    def image(self, frame: Evidence) -> Image:
        return self.view.picture(frame.frame_s or 0.0)


@dataclass(frozen=True)
class Reply:
    text: str = ""
    option: int | None = None
    used: Sequence[Evidence] = field(default_factory=list)  # best first
    found: bool = True
    status: Status = "answered"  # "quoted"; or if it is not found, "unsure" to cite all the same
    unsure: bool = False  # a second look may do better
    notes: Sequence[str] = ()
    cites_all: bool = False  # each piece of `used` is part of the answer
    # From a model that names its evidence, which may be of several videos.
    citations: Sequence[Citation] = ()
    claims: Sequence[Claim] = ()
