"""The one extension point."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scrubjay.evidence import Evidence
from scrubjay.index.view import FRAMES, View
from scrubjay.method import Method
from scrubjay.models.registry import Models
from scrubjay.plan import Plan
from scrubjay.records import Record, Span
from scrubjay.tooling.feed import Feed

__all__ = ["Feed", "Inquiry", "Tool"]


@dataclass(frozen=True)
class Inquiry:
    """What a tool is given for one question."""

    question: str
    options: Sequence[str]
    plan: Plan
    request: str  # what the planner wants from this tool
    span: Span  # the part of the video that the question is about
    live: bool  # asked of a stream, or `at` a time
    view: View
    models: Models
    method: Method
    upstream: Mapping[str, Sequence[Evidence]]  # from the tools named in `after`
    followed_s: float | None = None  # the moment that the last answer cited, if this follows it up
    observe: Callable[[], None] = lambda: None  # brings an `on_demand` tool's track up to now


class Tool:
    """Subclass this, and write `observe`, `gather` or both.

    A tool with the name of a built-in one replaces it.
    """

    name: str
    description: str = ""  # what it can find; the planner writes its request from this
    version: str = "1"  # a change redoes the tool's track
    after: Sequence[str] = ()  # tools whose evidence `gather` needs
    narrows: bool = False  # its evidence takes the place of theirs
    reads: str = FRAMES  # what `observe` follows: a track, "sound" or "picture"
    on_demand: bool = False  # a file is observed only once `gather` calls `inquiry.observe()`
    patience_s: float = 5.0  # on a stream, input older than this is skipped; inf skips nothing
    niceness: int = 10  # on a stream, from 0 for the most urgent work to 19 for the least

    @property
    def track(self) -> str:
        return self.name

    def recipe(self, models: Models, path: Path | None) -> Mapping[str, Any]:
        """The models and settings that shape the track, as JSON. A change redoes it."""
        return {}

    def observe(self, feed: Feed) -> Iterable[Record]:
        """Watches the video once, during ingest, and yields the records of its track."""
        return ()

    def gather(self, inquiry: Inquiry) -> Iterable[Evidence]:
        """Finds evidence for one question."""
        return ()

    @property
    def observes(self) -> bool:
        return type(self).observe is not Tool.observe

    @property
    def gathers(self) -> bool:
        return type(self).gather is not Tool.gather


NEVER_SKIP = math.inf
