"""How the graph answers. Each published method and baseline is one setting of these switches."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Method(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    tools: tuple[str, ...] | None = None  # the tools that may be consulted; None for all
    locate: bool = True  # narrow the time to what the question names
    scorer: Literal["embedding", "vlm"] = "embedding"
    shortlist: int | None = Field(default=8, ge=1)  # frames for the VLM scorer; None, one a second
    selection: Literal["relevant", "top", "windows", "uniform", "last", "event"] = "relevant"
    frames: int | None = Field(default=None, ge=1)  # the most to look at; None for the profile's
    retrieval: Literal["hybrid", "threshold", "nearest", "everything"] = "hybrid"
    text_tokens: int = Field(default=2000, ge=1)
    urgency: bool = True  # choose the depth of history by urgency
    captions: bool = False  # caption a file's events before answering
    divergence: Literal["strict", "published"] = "strict"  # how a reused caption is verified
    routing: bool = True  # let a reader, the embeddings or the detector answer where they can
    debias: bool = True  # average over rotations of the options
    second_look: bool = True
    as_typed: bool = False  # without routing, search for the question itself and not for its plan

    @property
    def ranks_frames(self) -> bool:
        """Whether frames are chosen by the question, and not by their times alone."""
        return self.selection in ("relevant", "top", "windows")

    @property
    def is_for_live_questions(self) -> bool:
        """A question on a whole recording has no latest event to be answered from."""
        return self.selection == "event"


_AS_PUBLISHED = Method(locate=False, urgency=False, routing=False, debias=False, second_look=False)


def _published(**switches: object) -> Method:
    return Method.model_validate(_AS_PUBLISHED.model_dump() | switches)


PRESETS = {
    "default": Method(),
    "blind": _published(tools=()),
    "uniform": _published(tools=("windows",), selection="uniform", frames=8),
    "uniform-transcript": _published(
        tools=("windows", "asr"),
        selection="uniform",
        frames=8,
        retrieval="everything",
        text_tokens=6000,
    ),
    "last-frames": _published(tools=("windows",), selection="last", frames=4),
    "top-k": _published(tools=("ranker", "asr", "ocr"), selection="top", as_typed=True),
    "video-rag": _published(
        tools=("windows", "asr", "ocr", "detect"),
        selection="uniform",
        frames=32,
        retrieval="threshold",
    ),
    "qsvideo": _published(
        tools=("ranker", "windows"), selection="windows", frames=8, shortlist=None
    ),
    "streamrag": _published(
        tools=("windows", "captioner"),
        selection="event",
        frames=4,
        retrieval="nearest",
        urgency=True,
        captions=True,
        divergence="published",
    ),
}
