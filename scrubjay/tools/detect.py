"""Open-vocabulary detection on the chosen frames, as a scene graph."""

from collections.abc import Iterator, Sequence

import numpy as np

from scrubjay.algorithms.scene_graph import describe, merge
from scrubjay.evidence import Evidence, to_score
from scrubjay.index.view import View
from scrubjay.letterbox import trim_bars
from scrubjay.models.registry import Models
from scrubjay.records import Box
from scrubjay.tooling.base import Inquiry, Tool
from scrubjay.tools.embedding import EMBEDDING

LIKELY = 0.2086  # a probability that stands in for Video-RAG's CLIP similarity of 0.3


class Detect(Tool):
    name = "detect"
    description = (
        "Finds the plan's objects in frames: where they are, how many, and how they relate."
    )
    after = ("windows",)
    track = "objects"

    def gather(self, inquiry: Inquiry) -> Iterator[Evidence]:
        plan = inquiry.plan
        frames = [e for e in inquiry.upstream.get("windows", ()) if e.frame_s is not None]
        if not plan.objects or not frames:
            return
        if inquiry.method.selection == "uniform":
            frames = _likely(inquiry, frames)
        for frame in frames:
            boxes = boxes_at(inquiry.view, inquiry.models, frame.frame_s or 0.0, plan.objects)
            if boxes or plan.goal == "individuals":
                text = describe(boxes, plan.facts or ["location"])
                yield frame.model_copy(update={"track": self.track, "text": text, "boxes": boxes})


def boxes_at(view: View, models: Models, time_s: float, objects: Sequence[str]) -> list[Box]:
    """In fractions of the whole frame, though the detector sees it without its black bars."""

    def detect() -> list[Box]:
        image = view.frame(time_s).image
        inner = trim_bars(image)
        wide, high = inner.width / image.width, inner.height / image.height
        x, y = (1 - wide) / 2, (1 - high) / 2
        return [
            Box(
                b.label,
                x + b.left * wide,
                y + b.top * high,
                x + b.right * wide,
                y + b.bottom * high,
                b.score,
            )
            for b in models.detection.detect(inner, objects)
        ]

    found = view.remember(time_s, ["detect", models.name("detection"), list(objects)], detect)
    boxes = [Box(*box) for box in found]
    return merge(
        [b._replace(score=min(1.0, models.scale("detection").apply(b.score))) for b in boxes]
    )


def _likely(inquiry: Inquiry, frames: list[Evidence]) -> list[Evidence]:
    """Frames that nothing has ranked are worth detecting in only if they resemble an object."""
    models = inquiry.models
    names = models.image_embedding.embed_texts(
        [f"a picture of {name}" for name in inquiry.plan.objects]
    )
    records = [inquiry.view.record_at(EMBEDDING, frame.frame_s or 0.0) for frame in frames]
    return [
        frame
        for frame, record in zip(frames, records, strict=True)
        if record and record.vector is not None
        if to_score(float(np.max(models.match_odds(names @ record.vector)))) > LIKELY
    ]
