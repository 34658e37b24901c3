"""Open-vocabulary detection with OWL-ViT or Grounding DINO."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL.Image import Image

from scrubjay.models.calibration import DINO_CUT, OWL_CUT
from scrubjay.models.runtime import Runtime, in_batches
from scrubjay.records import Box

_Scored = tuple[torch.Tensor, torch.Tensor]  # for each image, its boxes' scores, and those boxes


class ZeroShotDetector:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self._runtime = runtime
        self._processor = transformers.AutoProcessor.from_pretrained(
            folder, trust_remote_code=False
        )
        self._lock = threading.Lock()
        self._grounding = "GroundingDino" in type(self._processor).__name__
        self.cut = DINO_CUT if self._grounding else OWL_CUT
        # Grounding DINO's deformable attention mixes precisions unless all of it is single.
        dtype = torch.float32 if self._grounding else runtime.half
        self._model = runtime.load(transformers.AutoModelForZeroShotObjectDetection, folder, dtype)

    def detect(self, image: Image, objects: Sequence[str]) -> list[Box]:
        return self.detect_each([image], objects)[0]

    def detect_each(self, images: Sequence[Image], objects: Sequence[str]) -> list[list[Box]]:
        def run(batch: Sequence[Image]) -> torch.Tensor:
            scores, boxes = (self._ground if self._grounding else self._match)(batch, objects)
            return torch.cat([boxes.float(), scores.float()], dim=-1)

        with self._runtime.running():
            return [self._boxes(rows, objects) for rows in in_batches(images, len(images), run)]

    def _boxes(self, rows: torch.Tensor, objects: Sequence[str]) -> list[Box]:
        """Each row is a box's centre and size, and its score for each object."""
        found = []
        for x, y, width, height, *scores in rows[rows[:, 4:].amax(dim=-1) > self.cut].tolist():
            edges = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
            left, top, right, bottom = (round(min(max(edge, 0.0), 1.0), 4) for edge in edges)
            label = objects[scores.index(best := max(scores))]
            found.append(Box(label, left, top, right, bottom, round(best, 3)))
        return found

    def _match(self, images: Sequence[Image], objects: Sequence[str]) -> _Scored:
        _, output = self._run(images, [f"a photo of a {name}" for name in objects])
        return output.logits.sigmoid(), output.pred_boxes

    def _ground(self, images: Sequence[Image], objects: Sequence[str]) -> _Scored:
        """The names go in as one sentence each, and a name scores as the best of its tokens."""
        text = " ".join(f"{name.lower().replace('.', ' ')}." for name in objects)
        inputs, output = self._run(images, text)
        ids = inputs["input_ids"][0]
        stops = ids == self._processor.tokenizer.convert_tokens_to_ids(".")
        owner = stops.cumsum(0).masked_fill(stops, -1)
        owner[0] = owner[-1] = -1
        tokens = output.logits[:, :, : len(ids)].sigmoid()
        scores = [(tokens * (owner == i)).amax(dim=-1) for i in range(len(objects))]
        return torch.stack(scores, dim=-1), output.pred_boxes

    def _run(self, images: Sequence[Image], text: Any) -> tuple[Any, Any]:
        with self._lock:
            inputs = self._processor(
                images=list(images), text=[text] * len(images), truncation=True, return_tensors="pt"
            )
        inputs = inputs.to(self._runtime.device)
        inputs["pixel_values"] = inputs["pixel_values"].to(self._model.dtype)
        return inputs, self._model(**inputs)
