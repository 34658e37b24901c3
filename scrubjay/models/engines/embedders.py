"""Images and texts as vectors."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL.Image import Image

from scrubjay.models.calibration import CLIP_EVEN_ODDS
from scrubjay.models.engines.fast_paths import FastPath
from scrubjay.models.loading import LOADING, explained_load
from scrubjay.models.runtime import Runtime, Tokenizer, in_batches, in_batches_by_length, unit
from scrubjay.records import Floats

MAX_QUANTIZED_WEIGHTS = (
    120_000_000  # base-sized towers; larger ones have not been checked in 8 bits
)
IMAGE_BYTES = 100_000_000  # activations for one image in the largest default encoder
TEXT_BYTES = 10_000_000
# On a processor, padding costs more than batching saves, unless a batch's texts are of like length.
LENGTH_GROUPS, MAX_TEXT_BATCH = 16, 64
MAX_TEXT_TOKENS = 128  # the length that the MiniLMs were trained on


class DualEncoder:
    """SigLIP or CLIP."""

    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self._folder, self._runtime = folder, runtime
        self._model = runtime.load(transformers.AutoModel, folder, runtime.half)
        self._scale = float(self._model.logit_scale.float().exp())
        self._bias = float(getattr(self._model, "logit_bias", -CLIP_EVEN_ODDS * self._scale))
        self._tokenizer = Tokenizer(folder)
        self._threads = max(1, runtime.threads // 2)  # images are embedded beside speech and OCR
        self._quantized: Any = None
        self._processor: Any = None
        self.batch_size = runtime.batch_size(IMAGE_BYTES, on_cpu=1)
        suits = runtime.device.type == "cuda" and self._model.config.model_type == "siglip"
        self.resizing_path = FastPath("Resizing on the GPU", is_on=suits)

    def embed_images(self, images: Sequence[Image]) -> Floats:
        if self._processor is None:  # a question needs only the text tower
            self._prepare_for_images()

        def run(batch: Sequence[Image]) -> torch.Tensor:
            pixels = self.resizing_path.run(
                lambda: self._resized_on_device(batch),
                lambda: self._processor(list(batch), return_tensors="pt")["pixel_values"],
            )
            if self._quantized:
                return torch.from_numpy(self._quantized(pixels.numpy()))
            pixels = pixels.to(self._runtime.device, self._model.dtype)
            return self._model.get_image_features(pixel_values=pixels).pooler_output

        with self._runtime.running(self._threads):
            return unit(in_batches(images, self.batch_size, run))

    def _resized_on_device(self, images: Sequence[Image]) -> torch.Tensor:
        """As SigLIP's processor does, which on a card's host takes four fifths of the time."""
        device, side = self._runtime.device, self._model.config.vision_config.image_size
        squares = [
            torch.nn.functional.interpolate(
                torch.from_numpy(np.array(image)).to(device).permute(2, 0, 1)[None].float(),
                (side, side), mode="bicubic", antialias=True,
            )
            for image in images
        ]  # fmt: skip
        mean, spread = torch.tensor(
            [self._processor.image_mean, self._processor.image_std], device=device
        )[..., None, None]
        return (torch.cat(squares).clamp(0, 255) / 255 - mean) / spread

    def _prepare_for_images(self) -> None:
        runtime = self._runtime
        with LOADING, explained_load(str(self._folder), "image_embedding"):
            size = sum(weight.numel() for weight in self._model.vision_model.parameters())
            has_vnni = any(map(runtime.has, ("avx512_vnni", "avx_vnni")))
            if size < MAX_QUANTIZED_WEIGHTS and runtime.has("avx2") and self._quantized is None:
                from scrubjay.models.engines.quantized import QuantizedTower

                self._quantized = QuantizedTower(
                    self._folder, runtime.cache, runtime.threads, has_vnni=has_vnni
                )
            self._processor = image_processor(self._folder)

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        length = self._model.config.text_config.max_position_embeddings

        def run(batch: Sequence[str]) -> torch.Tensor:
            # SigLIP was trained on lower case, padded to full length, with no attention mask.
            ids = self._tokenizer(
                [text.lower() for text in batch],
                padding="max_length", max_length=length, truncation=True, return_tensors="pt",
            )["input_ids"]  # fmt: skip
            return self._model.get_text_features(ids.to(self._runtime.device)).pooler_output

        with self._runtime.running():
            return unit(in_batches(texts, 16, run))

    def log_odds(self, similarity: Floats) -> Floats:
        return np.asarray(similarity * self._scale + self._bias, np.float32)


class SentenceEncoder:
    """A sentence-transformers model."""

    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self._runtime = runtime
        self._model = runtime.load(transformers.AutoModel, folder, runtime.wide_half)
        self._tokenizer = Tokenizer(folder)
        pooling = folder / "1_Pooling" / "config.json"
        config = json.loads(pooling.read_bytes()) if pooling.exists() else {}
        self._first_token = config.get("pooling_mode_cls_token", False)
        self._embed_one = lru_cache(maxsize=256)(lambda text: self._embed([text]))

    def embed(self, texts: Sequence[str]) -> Floats:
        # Several tools search for the same question.
        return self._embed_one(texts[0]) if len(texts) == 1 else self._embed(texts)

    def forget(self) -> None:
        self._embed_one.cache_clear()

    def span_states(
        self, texts: Sequence[str], spans: Sequence[list[tuple[int, int]]], layers: Sequence[int]
    ) -> list[torch.Tensor]:
        """For each text, the mean state of the tokens in each span: spans × layers × width."""
        skipped = [own[0][0] for own in spans]
        inputs = self._tokenizer(
            [text[start:] for text, start in zip(texts, skipped, strict=True)],
            padding=True, truncation=True, max_length=2 * MAX_TEXT_TOKENS,
            return_offsets_mapping=True, return_tensors="pt",
        )  # fmt: skip
        offsets = inputs.pop("offset_mapping")
        with self._runtime.running(max(1, self._runtime.threads // 2)):
            hidden = self._model(**inputs.to(self._runtime.device), output_hidden_states=True)
            states = torch.stack([hidden.hidden_states[i] for i in layers], dim=2).float().cpu()
        means = []
        for own, start, tokens, state in zip(spans, skipped, offsets, states, strict=True):
            edges = torch.tensor(own) - start
            inside = ((tokens[:, 0] < edges[:, 1:]) & (tokens[:, 1] > edges[:, :1])).float()
            shares = inside / inside.sum(dim=1, keepdim=True).clamp(min=1)
            means.append(torch.einsum("st,tlw->slw", shares, state))
        return means

    def _embed(self, texts: Sequence[str]) -> Floats:
        def run(batch: Sequence[str]) -> torch.Tensor:
            inputs = self._tokenizer(
                list(batch), padding=True, truncation=True, max_length=MAX_TEXT_TOKENS,
                return_tensors="pt",
            ).to(self._runtime.device)  # fmt: skip
            states = self._model(**inputs).last_hidden_state.float()
            if self._first_token:
                return states[:, 0]
            return (states * inputs["attention_mask"][..., None]).sum(dim=1)

        size = self._runtime.batch_size(TEXT_BYTES, on_cpu=max(1, len(texts) // LENGTH_GROUPS))
        with self._runtime.running(max(1, self._runtime.threads // 2)):
            return unit(in_batches_by_length(texts, min(size, MAX_TEXT_BATCH), run))


def image_processor(folder: Path, **options: object) -> "transformers.BaseImageProcessor":
    from transformers.models.auto.image_processing_auto import AutoImageProcessor

    return AutoImageProcessor.from_pretrained(
        folder, backend="pil", trust_remote_code=False, **options
    )
