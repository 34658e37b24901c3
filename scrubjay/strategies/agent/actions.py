"""What the leading model can call. The docstrings and annotations here are what it reads."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, NamedTuple

from pydantic import Field, TypeAdapter, validate_call

from scrubjay import operations
from scrubjay.errors import InputError
from scrubjay.evidence import MAX_CITATION_S, Evidence
from scrubjay.index import catalog
from scrubjay.index.listing import index_at
from scrubjay.index.video import VideoIndex
from scrubjay.ingest.files import Progress
from scrubjay.library.matches import KINDS
from scrubjay.library.scope import Member, Scope
from scrubjay.library.search import search as search_library
from scrubjay.method import Method
from scrubjay.models.registry import Models
from scrubjay.operations import By, Crop, Objects, OpenVideo, Rate, Time, Track
from scrubjay.question import Candidate, Finding
from scrubjay.records import Record, Span
from scrubjay.scale.sharing import finders
from scrubjay.strategies.agent.budget import Budget
from scrubjay.toolbox import BUILT_IN
from scrubjay.tooling.base import Tool
from scrubjay.tools.sightings.reading import SIGHTINGS

PARAGRAPH_CHARACTERS = 300
LIBRARY_RESULTS = 10

Video = Annotated[int, Field(description="A video's number.")]
Query = Annotated[str, Field(min_length=1, max_length=1000)]


class Outcome(NamedTuple):
    findings: list[Finding]  # best first
    remark: str = ""


@dataclass(frozen=True)
class Actions:
    """A video is named only by its number among the question's own, so no other can be reached."""

    videos: Sequence[Candidate]
    models: Models
    tools: Sequence[Tool]
    method: Method
    progress: Progress
    frames_left: int = 0  # for the step that is being taken

    def search(
        self,
        query: Query,
        by: By = "both",
        start: Time | None = None,
        end: Time | None = None,
        video: Video | None = None,
    ) -> Outcome:
        """Find the likeliest moments, by what is said or written ("words") or shown ("look")."""
        if video is None and len(self.videos) > 1:
            return self._search_all(query, by)
        with self.opened(video or 1) as own:
            return _found(operations.search(own, query, by, own.span(start, end)), video or 1)

    def read(
        self,
        start: Time | None = None,
        end: Time | None = None,
        track: Track = "speech",
        video: Video = 1,
    ) -> Outcome:
        """Read all that is said in a span, or with track "text" all that is on screen."""
        with self.opened(video) as own:
            span, most = own.span(start, end), Budget.of(self.models).page_characters
            records, next_s = operations.read(own, track, span, most)
            more = "" if next_s is None else f"It goes on at {own.index.clock(next_s)}."
        return _found(paragraphs(records, track) or [_nothing(span, "no words")], video, more)

    def look(
        self,
        start: Time,
        end: Time | None = None,
        rate: Rate = 1,
        crop: Crop | None = None,
        ask: Annotated[str, Field(description="What you want to know of each frame.")] = "",
        video: Video = 1,
    ) -> Outcome:
        """See frames through a span. Raise the rate for quick events, and crop for small details.
        A round's looks share {frames} frames, and each is thinned to fit."""
        if (most := self.frames_left) < 1:
            raise InputError("No more frames can be looked at.")
        with self.opened(video) as own:
            span = own.span(start, start if end is None else end)
            frames = operations.look(own, span, rate, crop, most)
        is_thinned = (span.end_s - span.start_s) * rate >= most
        remark = f"Only {most} frames fit, so they are spread over the span." * is_thinned
        findings = [Finding(evidence=frame, video=video - 1, ask=ask) for frame in frames]
        return Outcome(findings, remark if frames else "There is no picture then.")

    def sightings(
        self, start: Time | None = None, end: Time | None = None, video: Video = 1
    ) -> Outcome:
        """List each person, vehicle and animal that a fixed camera saw come and go. In a crowd or
        heavy traffic, paths get broken and swapped."""
        with self.opened(video) as own:
            found, total = operations.sightings(own, span := own.span(start, end))
        more = f"These are the first of {total}." * (total > len(found))
        return _found(found or [_nothing(span, "nothing came or went")], video, more)

    def detect(self, objects: Objects, at: Time, video: Video = 1) -> Outcome:
        """Have a detector count and place some kinds of object in the frame at a time."""
        with self.opened(video) as own:
            return _found([operations.detect(own, objects, at)], video)

    def run(self, name: str, arguments: dict[str, Any]) -> Outcome:
        if name not in self.offered:
            raise InputError(
                f"There is no action named {name!r}. Call one of {', '.join(self.offered)}, or "
                "write the answer in plain sentences."
            )
        given = {key: value for key, value in arguments.items() if value not in (None, "", [])}
        return validate_call(self.offered[name][0])(**given)

    @cached_property
    def offered(self) -> dict[str, tuple[Callable[..., Outcome], str]]:
        """By name, with their descriptions."""
        names = {tool.name for tool in self.tools}
        own: list[Any] = [self.search, self.read, *[self.look] * ("frames" in names)]
        own += [getattr(self, name) for name in (SIGHTINGS, "detect") if name in names]
        frames = Budget.of(self.models).one_round
        offered = {a.__name__: (a, " ".join(a.__doc__.format(frames=frames).split())) for a in own}
        for tool in self.tools:
            if tool.gathers and tool.name not in {kind.name for kind in BUILT_IN}:
                name = tool.name + "_tool" * (tool.name in offered)
                offered[name] = self._consulting(tool), tool.description or tool.name
        return offered

    def schemas(self, *, has_eyes: bool) -> list[dict[str, Any]]:
        hidden = ["ask"] * has_eyes + ["video"] * (len(self.videos) == 1)
        return [
            {"name": name, "description": description, "parameters": _parameters(action, hidden)}
            for name, (action, description) in self.offered.items()
        ]

    def index(self, place: int) -> VideoIndex:
        candidate = self.videos[place]
        path = catalog.index_path(self.models.settings.home, candidate.key)
        index = index_at(path) or VideoIndex.read(path)  # which says what became of it
        return index if index.is_stream else index.named(candidate.video)

    @contextmanager
    def opened(self, video: int) -> Iterator[OpenVideo]:
        if not 1 <= video <= len(self.videos):
            raise InputError(f"Give a video's number, from 1 to {len(self.videos)}.")
        candidate, index, models = self.videos[video - 1], self.index(video - 1), self.models
        now_s = candidate.end_s if video == 1 else min(candidate.end_s, index.end_s)
        with index.view(
            models.embed_text, now_s, cache=models.settings.cache, from_s=candidate.start_s
        ) as view:
            yield OpenVideo(
                index, view, models, self.tools, self.method, self.progress,
                may_index=not candidate.is_partial, by_clock=True,
            )  # fmt: skip

    def _consulting(self, tool: Tool) -> Callable[..., Outcome]:
        def consult(
            request: Query, start: Time | None = None, end: Time | None = None, video: Video = 1
        ) -> Outcome:
            with self.opened(video) as own:
                found = operations.consult(own, tool.name, request, own.span(start, end))
                return _found([operations.linked(own, item) for item in found], video)

        return consult

    def _search_all(self, query: str, by: By) -> Outcome:
        members = [
            Member(c.video, self.index(place), Span(c.start_s, c.end_s))
            for place, c in enumerate(self.videos)
        ]
        places = {candidate.video: place for place, candidate in enumerate(self.videos)}
        kinds, where = KINDS if by == "both" else [by], finders(self.models)
        found = search_library(
            query, Scope(members), self.models, where, kinds=kinds, limit=LIBRARY_RESULTS
        )
        return Outcome(
            [Finding(evidence=Evidence(**dict(c)), video=places[c.video]) for c in found]
        )


def paragraphs(records: Sequence[Record], track: str) -> list[Evidence]:
    """Sentences, a few to each number. A screen stands alone."""
    joined: list[Record] = []
    for record in records:
        last = joined[-1] if joined and track == "speech" else None
        is_short = last and len(last.text) + len(record.text) < PARAGRAPH_CHARACTERS
        if last and is_short and record.end_s - last.start_s < MAX_CITATION_S / 2:
            is_same = (speaker := record.data.get("speaker")) == last.data.get("speaker")
            text = record.text.removeprefix(f"{speaker}: " * is_same)
            joined[-1] = replace(record, start_s=last.start_s, text=f"{last.text} {text}")
        else:
            joined.append(record)
    return [Evidence.of(record, track=track, boxes=[]) for record in joined]


def _found(evidence: Sequence[Evidence], video: int, remark: str = "") -> Outcome:
    return Outcome([Finding(evidence=item, video=video - 1) for item in evidence], remark)


def _nothing(span: Span, text: str) -> Evidence:
    """So that a "no" can cite the period that was searched."""
    return Evidence(start_s=span.start_s, end_s=span.end_s, track="period", text=text)


def _parameters(action: Any, hidden: Sequence[str]) -> dict[str, Any]:
    """One type for each, and no defaults: some servers refuse or garble the rest."""
    schema, properties = TypeAdapter(action).json_schema(), dict[str, Any]()
    for name, field in schema["properties"].items():
        forms = [form for form in field.get("anyOf", [field]) if form.get("type") != "null"]
        plain = field | forms[-1] | forms[-1].get("anyOf", [{}])[-1]
        kept = {key: plain[key] for key in ("type", "enum", "description") if key in plain}
        items = {"items": {"type": plain["items"]["type"]}} if "items" in plain else {}
        properties |= {} if name in hidden else {name: kept | items}
    return {"type": "object", "properties": properties, "required": schema.get("required", [])}
