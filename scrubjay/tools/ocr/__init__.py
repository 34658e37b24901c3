"""On-screen text: one record for as long as the same text stays up."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from scrubjay.evidence import Evidence
from scrubjay.models.registry import Models
from scrubjay.records import Box, Record
from scrubjay.tooling.base import Feed, Inquiry, Tool
from scrubjay.tooling.retrieval import retrieve

STEP_S = 0.25
MOVING_GAP_S = 2.0  # footage that moves is read this often, and at every cut


class Ocr(Tool):
    name = "ocr"
    description = "Finds text shown on screen: slides, signs, captions, labels and code."
    track = "text"
    patience_s = 4.0

    def recipe(self, models: Models, path: Path | None) -> Mapping[str, Any]:
        return {"model": models.name("ocr")}

    def observe(self, feed: Feed) -> Iterator[Record]:
        from scrubjay.tools.ocr.screen import as_text, reread, same_text

        read_s, text = feed.state.get("read_s", -math.inf), feed.state.get("text", "")
        lines = [Box(*line) for line in feed.state.get("lines", [])]
        before = None
        for time_s, frame in feed.steps(STEP_S):
            moving = frame.data.get("moving", False)
            waits = moving and not frame.data.get("cut") and time_s - read_s < MOVING_GAP_S
            if frame.start_s <= read_s or waits:
                continue
            if before is None and feed.state:
                before = feed.frame(read_s).image
            image = feed.frame(time_s).image
            lines = reread(
                feed.models.ocr, image, before, lines, busy=frame.data.get("busy", False)
            )
            before, read_s = image, time_s
            if not same_text(text, now := as_text(lines), moving=moving):
                text = now
                legible = tuple(line for line in lines if line.label and text)
                yield Record(time_s, text=text, boxes=legible)
            feed.state.update(read_s=read_s, text=text, lines=lines)

    def gather(self, inquiry: Inquiry) -> list[Evidence]:
        return retrieve(inquiry, self.track, on_screen=True)
