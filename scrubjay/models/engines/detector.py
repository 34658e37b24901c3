"""Open-vocabulary detection with OWL-ViT or Grounding DINO."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL.Image import Image

from scrubjay.models.calibration import DINO_CUT, OWL_CUT
from scrubjay.models.runtime import Runtime
from scrubjay.records import Box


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
        with self._runtime.running():
            scores, boxes = (self._ground if self._grounding else self._match)(image, objects)
        best, which = scores.float().max(dim=-1)
        found = []
        for i in (best > self.cut).nonzero()[:, 0]:
            x, y, width, height = boxes[i].float().tolist()
            edges = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
            left, top, right, bottom = (round(min(max(edge, 0.0), 1.0), 4) for edge in edges)
            found.append(
                Box(objects[int(which[i])], left, top, right, bottom, round(float(best[i]), 3))
            )
        return found

    def _match(self, image: Image, objects: Sequence[str]) -> tuple[torch.Tensor, torch.Tensor]:
        _, output = self._run(image, [[f"a photo of a {name}" for name in objects]])
        return output.logits[0].sigmoid(), output.pred_boxes[0]

    def _ground(self, image: Image, objects: Sequence[str]) -> tuple[torch.Tensor, torch.Tensor]:
        """The names go in as one sentence each, and a name scores as the best of its tokens."""
        text = " ".join(f"{name.lower().replace('.', ' ')}." for name in objects)
        inputs, output = self._run(image, text)
        ids = inputs["input_ids"][0]
        stops = ids == self._processor.tokenizer.convert_tokens_to_ids(".")
        owner = stops.cumsum(0).masked_fill(stops, -1)
        owner[0] = owner[-1] = -1
        tokens = output.logits[0, :, : len(ids)].sigmoid()
        scores = [(tokens * (owner == i)).amax(dim=-1) for i in range(len(objects))]
        return torch.stack(scores, dim=-1), output.pred_boxes[0]

    def _run(self, image: Image, text: Any) -> tuple[Any, Any]:
        with self._lock:
            inputs = self._processor(images=image, text=text, truncation=True, return_tensors="pt")
        inputs = inputs.to(self._runtime.device)
        inputs["pixel_values"] = inputs["pixel_values"].to(self._model.dtype)
        return inputs, self._model(**inputs)
