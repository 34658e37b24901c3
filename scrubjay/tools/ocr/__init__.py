"""On-screen text: one record for as long as the same text stays up."""

import math
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from PIL.Image import Image

from scrubjay.evidence import Evidence
from scrubjay.models.registry import Models
from scrubjay.models.roles import TextSpotter
from scrubjay.records import Box, Record
from scrubjay.tooling.base import Feed, Inquiry, Tool
from scrubjay.tooling.retrieval import retrieve
from scrubjay.tools.ocr.ahead import Remembering

STEP_S = 0.25
MOVING_GAP_S = 2.0  # footage that moves is read this often, and at every cut
MANY_CORES, MAX_WORKERS = 6, 16  # with fewer cores, the other tracks keep them busy


class _Due(NamedTuple):
    time_s: float
    image: Image
    before: Image | None  # the last frame that was read
    is_moving: bool
    is_busy: bool


class Ocr(Tool):
    name = "ocr"
    description = "Finds text shown on screen: slides, signs, captions, labels and code."
    track = "text"
    patience_s = 4.0

    def recipe(self, models: Models, path: Path | None) -> Mapping[str, Any]:
        return {"model": models.name("ocr")}

    def observe(self, feed: Feed) -> Iterator[Record]:
        from scrubjay.tools.ocr.screen import as_text, reread, same_text

        text, lines = (
            feed.state.get("text", ""),
            [Box(*line) for line in feed.state.get("lines", [])],
        )
        cores = feed.models.threads
        workers = 1 if feed.live or cores < MANY_CORES else min(cores, MAX_WORKERS)
        for batch in _batches(feed, 1 if workers == 1 else 2 * workers):
            spotters = _read_ahead(feed.models.ocr, batch, workers)
            for spotter, due in zip(spotters, batch, strict=True):
                lines = reread(spotter, due.image, due.before, lines, busy=due.is_busy)
                if not same_text(text, now := as_text(lines), moving=due.is_moving):
                    text = now
                    legible = tuple(line for line in lines if line.label and text)
                    yield Record(due.time_s, text=text, boxes=legible, known_s=due.time_s)
            feed.state.update(read_s=batch[-1].time_s, text=text, lines=lines)
            feed.hold_s = None

    def gather(self, inquiry: Inquiry) -> list[Evidence]:
        return retrieve(inquiry, self.track, on_screen=True)


def _batches(feed: Feed, size: int) -> Iterator[list[_Due]]:
    """The frames that are due to be read."""
    read_s, before, batch = feed.state.get("read_s", -math.inf), None, []
    for time_s, frame in feed.steps(STEP_S):
        is_moving = frame.data.get("moving", False)
        waits = is_moving and not frame.data.get("cut") and time_s - read_s < MOVING_GAP_S
        if frame.start_s > read_s and not waits:
            if before is None and feed.state:
                before = feed.frame(read_s).image
            image = feed.frame(time_s).image
            batch.append(_Due(time_s, image, before, is_moving, frame.data.get("busy", False)))
            before, read_s, feed.hold_s = image, time_s, batch[0].time_s
        if batch and (len(batch) >= size or time_s + STEP_S > feed.until_s):
            yield batch
            batch = []
    if batch:
        yield batch


def _read_ahead(spotter: TextSpotter, batch: list[_Due], workers: int) -> list[TextSpotter]:
    from scrubjay.tools.ocr.screen import reread

    def read(due: _Due) -> TextSpotter:
        reread(own := Remembering(spotter), due.image, due.before, [], busy=due.is_busy)
        return own

    if len(batch) == 1:
        return [spotter]
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(read, batch))
