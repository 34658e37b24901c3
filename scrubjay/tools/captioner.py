"""Captions each event, reusing as much of the last caption as the new frames bear out."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from scrubjay.algorithms.divergence import divergence, published_divergence
from scrubjay.evidence import Evidence
from scrubjay.letterbox import trim_bars
from scrubjay.models.registry import Models
from scrubjay.models.roles import Prompt, Reviser, Revision
from scrubjay.prompts import render
from scrubjay.records import Frame, Record, Span
from scrubjay.tooling.base import Feed, Inquiry, Tool
from scrubjay.tooling.retrieval import retrieve
from scrubjay.tools.events import EVENTS

CAPTION = "caption"
MAX_TOKENS = 128
SHORTEST_S = 1.0


def caption_prompt(frame_at: Callable[[float], Frame], event: Span, count: int) -> Prompt:
    times_s = np.linspace(*event, 2 * count + 1)[1::2]
    return [*(trim_bars(frame_at(float(t)).image) for t in times_s), render("caption")]


class Captioner(Tool):
    name = "captioner"
    description = "Finds events by their descriptions."
    track = CAPTION
    reads = EVENTS
    patience_s = 2.0
    niceness = 19

    def recipe(self, models: Models, path: Path | None) -> Mapping[str, Any]:
        return {"model": models.name("vision"), "divergence": models.settings.method.divergence}

    def observe(self, feed: Feed) -> Iterator[Record]:
        strict = feed.settings.method.divergence == "strict"
        for event in feed.records():
            if strict and event.data["opened"] != "longest":
                feed.state.clear()  # nothing of a kitchen's caption may survive a cut to a beach
            if event.end_s - event.start_s < SHORTEST_S or not feed.proceed():
                continue
            model = feed.models.vision
            prompt = caption_prompt(feed.frame, event.span, max(1, feed.models.profile.frames // 3))
            if isinstance(model, Reviser):
                keep = divergence if strict else published_divergence
                draft = feed.state.get("tokens", [])
                revision = model.revise(prompt, draft, keep, MAX_TOKENS, feed.proceed)
            else:
                revision = Revision(model.generate(prompt, MAX_TOKENS), [], 0, 0.0, 0.0)
            if feed.proceed():
                feed.state["tokens"] = revision.tokens
                counts = {"tokens": len(revision.tokens), "reused": revision.reused}
                yield Record(event.start_s, event.end_s, revision.text, data=counts)

    def gather(self, inquiry: Inquiry) -> list[Evidence]:
        return retrieve(inquiry, self.track, on_screen=False)
