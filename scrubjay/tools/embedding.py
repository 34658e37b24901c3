"""Embeds the picture whenever it has changed enough to mean something else."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL.Image import Image

from scrubjay.letterbox import trim_bars
from scrubjay.models.registry import Models
from scrubjay.records import Record
from scrubjay.tooling.base import Feed, Tool

EMBEDDING = "embedding"
STEP_S = 0.25
GLANCE_SIZE = (96, 54)
# The share of pixels changed since the last embedding, and how long that may wait.
WAITS_S = ((0.5, 1.0), (0.03, 2.0), (0.002, 4.0))


class Embedding(Tool):
    name = EMBEDDING
    patience_s = 1.5
    niceness = 0

    def recipe(self, models: Models, path: Path | None) -> Mapping[str, Any]:
        return {"model": models.name("image_embedding")}

    def observe(self, feed: Feed) -> Iterator[Record]:
        from scrubjay.media.picture import change

        last_s, last = feed.state.get("time_s", -np.inf), feed.state.get("glance")
        batch: list[tuple[float, bool, Image]] = []
        frame_s, drift = None, 0.0

        def flush() -> Iterator[Record]:
            vectors = feed.models.image_embedding.embed_images([image for *_, image in batch])
            for (time_s, cut, _), vector in zip(batch, vectors, strict=True):
                yield Record(
                    time_s, vector=vector, data={"cut": True} if cut else {}, known_s=time_s
                )
            batch.clear()
            feed.state.update(time_s=last_s, glance=last)
            feed.hold_s = None

        for time_s, frame in feed.steps(STEP_S):
            if frame.start_s != frame_s:
                frame_s, image = frame.start_s, feed.frame(time_s).image
                glance = np.asarray(image.resize(GLANCE_SIZE, reducing_gap=2))
                drift = 1.0 if last is None else change(last, glance)
            cut = frame.data.get("cut", False) and frame.start_s > last_s
            if cut or any(drift > share and time_s - last_s >= wait for share, wait in WAITS_S):
                last_s, last, drift = time_s, glance, 0.0
                batch.append((time_s, cut, trim_bars(image)))
                feed.hold_s = batch[0][0]
            wanted = feed.live or time_s + STEP_S > feed.until_s
            if batch and (wanted or len(batch) >= feed.models.image_embedding.batch_size):
                yield from flush()
        if batch:
            yield from flush()
