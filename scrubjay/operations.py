"""What can be done to one video, by the model that leads a question or by an agent over MCP."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from PIL import ImageOps
from pydantic import Field

from scrubjay.algorithms.scene_graph import describe
from scrubjay.clock import parse_time
from scrubjay.errors import InputError
from scrubjay.evidence import Evidence
from scrubjay.index.video import VideoIndex
from scrubjay.index.view import FRAMES, View
from scrubjay.ingest.files import Progress, quietly
from scrubjay.library.indexing import Indexer
from scrubjay.method import Method
from scrubjay.models.registry import Models
from scrubjay.plan import MAX_OBJECTS, Plan
from scrubjay.records import Frame, Record, Span
from scrubjay.toolbox import observers
from scrubjay.tooling.base import Inquiry, Tool
from scrubjay.tooling.footage import FULL_SIDE, frames_at
from scrubjay.tooling.slides import whole_slides
from scrubjay.tools.detect import Detect, boxes_at
from scrubjay.tools.sightings.reading import SIGHTINGS, Sighting, sightings_in, without_distant

SIDE, QUALITY = 896, 80  # of a frame that is looked at
SPARSE_S = 4.0  # frames further apart than this come from the index, and need no decoding
PASSAGES, MOMENTS, MOMENTS_APART_S = 6, 4, 3.0  # what a search gives
MAX_SIGHTINGS = 60
ROUNDING_S = 0.5  # a time as it is shown may lie so far past the end

Time = Annotated[float | str, Field(description="Seconds, or a time as shown, such as 12:30.")]
Track = Literal["speech", "text", "caption"]
By = Literal["both", "words", "look"]
Rate = Annotated[float, Field(gt=0, le=60, description="Frames a second.")]
Crop = Annotated[
    list[Annotated[float, Field(ge=0, le=1)]],
    Field(min_length=4, max_length=4, description="Left, top, right and bottom, from 0 to 1."),
]
Objects = Annotated[list[str], Field(min_length=1, max_length=MAX_OBJECTS)]


@dataclass(frozen=True)
class OpenVideo:
    """Nothing that is done to it reaches outside its view."""

    index: VideoIndex
    view: View
    models: Models
    tools: Sequence[Tool]
    method: Method
    progress: Progress = quietly
    may_index: bool = True  # else it has a writer already
    by_clock: bool = False  # on a camera, hours, minutes and seconds are a time of day

    def time_s(self, given: float | str) -> float:
        """A position, or on a camera a date with its time."""
        origin = self.index.origin
        if origin is None or not isinstance(given, str):
            return parse_time(given)
        if "-" not in given and not (self.by_clock and given.count(":") == 2):
            return parse_time(given)
        now = datetime.fromtimestamp(origin + self.view.now_s)
        try:
            if "-" in given:
                return datetime.fromisoformat(given.strip()).timestamp() - origin
            moment = datetime.combine(now, time.fromisoformat(given.strip().zfill(8)))
        except ValueError:
            raise InputError(f"Cannot read {given!r} as a time. Write {now:%F %T}.") from None
        is_ahead = moment - now > timedelta(hours=1)
        return (moment - timedelta(days=is_ahead)).timestamp() - origin

    def span(self, start: float | str | None, end: float | str | None) -> Span:
        first_s, last_s = self.view.from_s, self.view.now_s
        start_s = first_s if start is None else max(self.time_s(start), first_s)
        end_s = last_s if end is None else min(self.time_s(end), last_s)
        if start_s > end_s + ROUNDING_S:
            raise InputError(
                f"Give times in order, from {self.index.clock(first_s)} to {self.index.clock(last_s)}."
            )
        return Span(min(start_s, end_s), end_s)

    def gather(self, tool: Tool, inquiry: Inquiry) -> list[Evidence]:
        """A tool's evidence, less any that it claims from later than the view."""
        now_s, found = self.view.now_s, []
        for item in tool.gather(replace(inquiry, observe=partial(self.observe, tool))) or ():
            if not isinstance(item, Evidence):
                raise TypeError(f"gather must give Evidence, not {type(item).__name__}")
            if item.start_s <= now_s:
                found.append(item.but(track=item.track or tool.track, end_s=min(item.end_s, now_s)))
        return found

    def observe(self, tool: Tool) -> None:
        """Brings an `on_demand` tool's track up to now."""
        index = self.index
        if index.is_stream or not self.may_index:
            return
        indexer = Indexer(self.models, observers(self.tools, captions=False, on_demand=True))
        is_all = index.is_whole and self.view.now_s >= index.facts.get("duration_s", math.inf)
        until_s, path = math.inf if is_all else self.view.now_s, Path(index.video).expanduser()
        indexed = indexer.one(path, self.progress, until_s=until_s, only=[tool.track])
        if why := indexed.failures.get(tool.name):
            raise RuntimeError(why)

    def tool(self, name: str) -> Tool | None:
        return next((tool for tool in self.tools if tool.name == name), None)


def consult(video: OpenVideo, name: str, request: str, span: Span) -> list[Evidence]:
    """One tool's evidence, best first, after that of the tools that it needs."""
    if (tool := video.tool(name)) is None:
        return []
    upstream = {other: consult(video, other, request, span) for other in tool.after}
    plan = Plan(queries=[request], objects=[request], facts=["location"])
    inquiry = Inquiry(
        request, [], plan, request, span, False, video.view, video.models, video.method, upstream
    )
    return sorted(video.gather(tool, inquiry), key=lambda item: -item.score)


def search(video: OpenVideo, query: str, by: By, span: Span) -> list[Evidence]:
    """The best passages, and the best frames that are each of another moment."""
    told = ("asr", "ocr", "captioner") if by != "look" else ()
    passages = [item for name in told for item in consult(video, name, query, span)]
    frames: list[Evidence] = []
    for frame in consult(video, "ranker", query, span) if by != "words" else ():
        if all(abs(frame.start_s - other.start_s) >= MOMENTS_APART_S for other in frames):
            frames.append(frame)
    return [
        *sorted(passages, key=lambda item: -item.score)[:PASSAGES],
        *(linked(video, frame) for frame in frames[:MOMENTS]),
    ]


def linked(video: OpenVideo, item: Evidence) -> Evidence:
    """With a link to its frame. One that moves is given the time at which it was stored."""
    if item.frame_s is None:
        return item
    stored = video.view.record_at(FRAMES, item.frame_s)
    time_s = stored.start_s if stored and stored.data.get("moving") else item.frame_s
    uri = video.view.link(time_s)
    return item.but(start_s=min(item.start_s, time_s), frame_s=time_s, frame_uri=uri)


def read(
    video: OpenVideo, track: Track, span: Span, characters: int
) -> tuple[list[Record], float | None]:
    """A page of a track, and where the next begins if there is more."""
    records = [record for record in video.view.records(track, span) if record.text]
    records = whole_slides(records) if track == "text" else records
    sizes = np.cumsum([len(record.text) for record in records])
    for i, record in enumerate(records):
        if sizes[i] > characters and record.start_s > span.start_s and i:
            return records[:i], record.start_s
    return records, None


def look(
    video: OpenVideo, span: Span, rate: float, crop: Sequence[float] | None, most: int
) -> list[Evidence]:
    """Frames through a span, as near to `rate` as `most` allows, each with a link to its picture."""
    from scrubjay.media.picture import to_jpeg

    if crop and not (crop[0] < crop[2] and crop[1] < crop[3]):
        raise InputError("A crop's left and top must be less than its right and bottom.")
    view, length_s = video.view, span.end_s - span.start_s
    count = min(most, math.floor(length_s * rate + 1e-6) + 1)
    times_s = np.linspace(*span, count).tolist() if count > 1 else [sum(span) / 2]
    step_s = length_s / max(count - 1, 1)
    if step_s > SPARSE_S and count > 1 and not crop:
        records = filter(None, (view.record_at(FRAMES, time_s) for time_s in times_s))
        frames = [view.frame(time_s) for time_s in sorted({record.start_s for record in records})]
    else:
        frames = frames_at(video.index, view, times_s, 2 * FULL_SIDE if crop else SIDE)

    def as_evidence(frame: Frame) -> Evidence:
        time_s, image = frame
        if crop:
            edges = np.multiply(crop, image.size * 2)
            image = image.crop((*np.floor(edges[:2]).tolist(), *np.ceil(edges[2:]).tolist()))
            # A model gives a small picture few tokens, and so sees no more in it than before.
            image = ImageOps.contain(image, (SIDE, SIDE))
        image.thumbnail((SIDE, SIDE))
        uri = video.index.cache().link(time_s, to_jpeg(image, QUALITY), is_stored=False)
        end_s = min(time_s + min(step_s or 1.0, 1.0), view.now_s)
        return Evidence(start_s=time_s, end_s=end_s, track=FRAMES, frame_s=time_s, frame_uri=uri)

    return list(map(as_evidence, frames))


def sightings(video: OpenVideo, span: Span) -> tuple[list[Evidence], int]:
    """The first of those that came and went, less distant traffic, and how many there are in all."""
    from scrubjay.tools.sightings.fixed import is_fixed

    view, tool = video.view, video.tool(SIGHTINGS)
    if tool is None or not is_fixed(view, Span(view.from_s, view.now_s)):
        raise InputError("Only a camera that stands still is tracked. Look at frames instead.")
    video.observe(tool)
    found = [s for s in sightings_in(view, video.models, span) if s.is_active]
    found = without_distant(view, video.models, span, found)

    def as_evidence(sighting: Sighting) -> Evidence:
        stay = f", stands for {stop[1] - stop[0]:.0f} s" if (stop := sighting.stop) else ""
        going = f", goes {sighting.heading()}" * sighting.has_moved
        text = sighting.description + stay + going + ", still in view" * (not sighting.has_left)
        return sighting.as_evidence().but(text=text)

    return list(map(as_evidence, found[:MAX_SIGHTINGS])), len(found)


def detect(video: OpenVideo, objects: Sequence[str], at: float | str) -> Evidence:
    time_s, view = video.span(at, at).start_s, video.view
    if (frame := view.record_at(FRAMES, time_s)) is None:
        raise InputError(f"There is no picture at {video.index.clock(time_s)}.")
    [boxes] = boxes_at(view, video.models, [time_s], objects)
    text = describe(boxes, ["count", "location", "relation"]) or "None was found."
    return Evidence.of(frame, track=Detect.track, text=text, boxes=boxes, frame_s=frame.start_s)
