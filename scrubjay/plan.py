"""What must be found to answer a question. The field descriptions also instruct a planning model."""

import math
from typing import Any, Literal

from pydantic import BaseModel, Field, model_validator

Look = Literal["best", "first", "last", "all", "motion", "coverage", "unusual"]
Goal = Literal[
    "fact", "scene", "order", "absent", "present", "occurrences", "individuals", "time", "list"
]
Operation = Literal[
    "fact", "explain", "yes_no", "who", "summary", "list", "count", "when", "duration", "order",
    "absent", "narrate", "which_video", "language",
]  # fmt: skip
Source = Literal["seen", "words", "either"]
Fact = Literal["location", "count", "relation"]

MAX_OBJECTS = 5
_OPERATIONS = {
    "scene": "narrate", "order": "order", "absent": "absent", "present": "absent",
    "occurrences": "count", "individuals": "count", "time": "when", "list": "list",
}  # fmt: skip


class Axis(BaseModel):
    phrase: str = Field(
        default="", description="What the right frame shows on this axis, if known."
    )
    weight: int = Field(
        default=1, ge=1, le=5, description="How much the axis matters, from 1 to 5."
    )


class When(BaseModel):
    kind: Literal["any", "clock", "wall", "start", "end", "now", "before", "after", "during"] = (
        Field(
            default="any",
            description="clock: a position in the video. wall: a time of day. "
            "before, after, during: relative to the anchor.",
        )
    )
    start_s: float = Field(default=0, ge=0, description="For clock: seconds from the start.")
    end_s: float = Field(
        default=0, ge=0, description="For clock: the end, or the same as the start."
    )
    from_end: bool = Field(
        default=False, description="For clock: the seconds count back from the end."
    )
    anchor: str = Field(
        default="",
        description="The event or words referred to; empty for the present. For wall, the time.",
    )
    said: bool = Field(default=False, description="The anchor is spoken or written, not seen.")


class Request(BaseModel):
    tool: str
    request: str = Field(description="What this tool should look for.")


class Plan(BaseModel):
    """How to answer a question about a video."""

    queries: list[str] = Field(
        default=[],
        description="Short descriptions of what to find: one for each event or option that must "
        "be found on its own.",
    )
    goal: Goal = Field(
        default="fact",
        description="fact: a detail. scene: what is shown, in general. order: the order of the "
        "queries. absent, present: which query never occurs, or does. occurrences: how many times. "
        "individuals: how many in all, over time. time: at what time. "
        "list: every item of the kind that the one query names.",
    )
    operation: Operation = Field(
        default="fact",
        description="The form of the answer. fact: a word or a phrase. explain: how, why, steps, "
        "a definition, a comparison or someone's view. yes_no: whether the statement holds. "
        "who: the speaker who said or did it. summary: of a topic, a period or the whole. "
        "when: a moment of the video. narrate: what is shown or said at a time. "
        "which_video: the names of videos. language: the language that is spoken.",
    )
    statement: str = Field(
        default="", description="For yes_no: the claim that is true if the answer is yes."
    )
    speaker: str = Field(default="", description="Whose words or view is asked for, if anyone's.")
    parts: list[str] = Field(
        default=[], description="If it asks several things: each as a question that stands alone."
    )
    look: Look = Field(
        default="best",
        description="The best, first or last match; all matches; motion over consecutive frames; "
        "coverage of the whole; or what is unusual.",
    )
    source: Source = Field(
        default="either", description="Whether the answer is seen, or said or written."
    )
    when: When = When()
    requests: list[Request] = Field(default=[], description="One for each tool worth running.")
    objects: list[str] = Field(default=[], max_length=MAX_OBJECTS, description="Things to detect.")
    facts: list[Fact] = Field(default=[], description="What is wanted of the objects.")
    object: Axis = Axis()
    action: Axis = Axis()
    location: Axis = Axis()
    urgency: float = Field(
        default=0, ge=0, le=1, description="How much it is about the present moment."
    )

    @model_validator(mode="before")
    @classmethod
    def _operation_from_goal(cls, fields: Any) -> Any:
        """A plan may give only its goal, as those in saved threads do."""
        if isinstance(fields, dict) and "operation" not in fields:
            whole = fields.get("look") == "coverage"
            implied = "summary" if whole else _OPERATIONS.get(str(fields.get("goal")), "fact")
            return fields | {"operation": implied}
        return fields

    def request(self, tool: str) -> str | None:
        return next((r.request for r in self.requests if r.tool == tool), None)

    @property
    def may_be_told(self) -> bool:
        """Whether one passage could hold the answer, as against it being worked out."""
        counts = self.goal in ("occurrences", "individuals")
        return self.goal == "fact" or (counts and self.source == "either")

    @property
    def may_need_only_speech(self) -> bool:
        """Whether one passage of speech could settle it, whatever the picture shows."""
        is_one_passage = self.goal == "fact" and self.operation in ("fact", "explain", "who")
        is_plain = self.look == "best" and self.when.kind == "any" and not self.parts
        return is_one_passage and is_plain and self.source != "seen"

    @property
    def axes(self) -> tuple[Axis, Axis, Axis]:
        return self.object, self.action, self.location

    @property
    def weights(self) -> list[float]:
        """The axes' weights through a softmax."""
        powers = [math.exp(axis.weight) for axis in self.axes]
        return [power / sum(powers) for power in powers]
