"""Open-vocabulary detection on the chosen frames, as a scene graph."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from PIL.Image import Image

from scrubjay.algorithms.scene_graph import describe, merge
from scrubjay.evidence import Evidence, to_score
from scrubjay.index.view import View
from scrubjay.letterbox import trim_bars
from scrubjay.models.registry import Models
from scrubjay.models.roles import BatchDetector
from scrubjay.records import Box
from scrubjay.tooling.base import Inquiry, Tool
from scrubjay.tooling.batching import in_advance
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
        times_s = [frame.frame_s or 0.0 for frame in frames]
        found = boxes_at(inquiry.view, inquiry.models, times_s, plan.objects)
        for frame, boxes in zip(frames, found, strict=True):
            if boxes or plan.goal == "individuals":
                text = describe(boxes, plan.facts or ["location"])
                yield frame.model_copy(update={"track": self.track, "text": text, "boxes": boxes})


def boxes_at(
    view: View, models: Models, times_s: Sequence[float], objects: Sequence[str]
) -> Iterator[list[Box]]:
    """In fractions of each whole frame, though the detector sees it without its black bars."""

    def detect(batch: Sequence[float]) -> list[list[Box]]:
        images, detector = [view.frame(time_s).image for time_s in batch], models.detection
        inners = list(map(trim_bars, images))
        if isinstance(detector, BatchDetector):
            found = detector.detect_each(inners, objects)
        else:
            found = [detector.detect(inner, objects) for inner in inners]
        return list(map(_in_whole, found, inners, images))

    boxes_of = in_advance(times_s, models.profile.batch, detect)
    key, scale = ["detect", models.name("detection"), list(objects)], models.scale("detection")
    for time_s in times_s:
        boxes = [Box(*box) for box in view.remember(time_s, key, partial(boxes_of, time_s))]
        yield merge([box._replace(score=min(1.0, scale.apply(box.score))) for box in boxes])


def _in_whole(boxes: list[Box], inner: Image, whole: Image) -> list[Box]:
    wide, high = inner.width / whole.width, inner.height / whole.height
    x, y = (1 - wide) / 2, (1 - high) / 2
    return [
        Box(label, x + left * wide, y + top * high, x + right * wide, y + bottom * high, score)
        for label, left, top, right, bottom, score in boxes
    ]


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
