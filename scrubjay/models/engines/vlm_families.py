"""How the families of vision-language models that have a fast path lay out a prompt."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from transformers.modeling_outputs import BaseModelOutputWithPooling

from scrubjay.models.engines.embedders import image_processor
from scrubjay.models.engines.vlm import LocalVlm, Seen
from scrubjay.models.runtime import Runtime

QWEN_MAX_PIXELS = 768 * 448  # 336 tokens a frame


class SmolVlm(LocalVlm):
    opening = "<|im_start|>User:"
    closing = "<end_of_utterance>\nAssistant:"
    end_of_turn = "<end_of_utterance>"
    blocks, projector, language = "vision_model.encoder.layers", "connector", "text_model"

    def encode(self, images: list[Image.Image]) -> list[Seen]:
        # One tile. The model's processor would first enlarge to 2048 pixels, and needs torchvision.
        size = (self.model.config.vision_config.image_size,) * 2
        squares = np.array(
            [image.resize(size, Image.Resampling.LANCZOS) for image in images], np.float32
        )
        pixels = torch.from_numpy(squares / 127.5 - 1).permute(0, 3, 1, 2)
        states = self.eyes.vision_model(pixels.to(self.runtime.device, self.model.dtype))
        tokens = self.eyes.connector(states.last_hidden_state)
        edge = "<fake_token_around_image>"
        ids = self.tokenizer.ids(
            f"{edge}<global-img>{'<image>' * tokens.shape[1]}{edge}", control=True
        )
        return [Seen(ids, own) for own in tokens]

    def image_inputs(self, ids: torch.Tensor, images: list[Seen]) -> dict[str, Any]:
        encoded = _encoded(images)
        return {"mm_encoder_outputs": {"image": encoded}}

    def label_ids(self, labels: Sequence[str]) -> tuple[list[int], list[int]]:
        # It answers multiple choice as " Answer: B", and digits never merge with a space.
        spelled = [self.tokenizer.ids(f" {label}") for label in labels]
        lead = self.tokenizer.ids(" Answer:") if all(len(x) == 1 for x in labels) else []
        if labels[0].isdigit():
            return lead + spelled[0][:-1], [ids[-1] for ids in spelled]
        return lead, [ids[0] for ids in spelled]


class Qwen3Vl(LocalVlm):
    opening = "<|im_start|>user\n"
    closing = "<|im_end|>\n<|im_start|>assistant\n"
    end_of_turn = "<|im_end|>"
    blocks, projector, language = "visual.blocks", "visual.merger", "language_model"

    def __init__(self, folder: Path, runtime: Runtime) -> None:
        super().__init__(folder, runtime)
        size = {"shortest_edge": 64 * 64, "longest_edge": QWEN_MAX_PIXELS}
        self._processor = image_processor(folder, size=size)

    def encode(self, images: list[Image.Image]) -> list[Seen]:
        with ThreadPoolExecutor(self.runtime.threads) as pool:
            each = list(
                pool.map(lambda image: self._processor([image], return_tensors="pt"), images)
            )
        pixels, grids = (
            torch.cat([inputs[name] for inputs in each]).to(self.runtime.device)
            for name in ("pixel_values", "image_grid_thw")
        )
        output, seen = self.eyes.get_image_features(pixels, grids, return_dict=True), []
        for i, tokens in enumerate(output.pooler_output):
            text = f"<|vision_start|>{'<|image_pad|>' * len(tokens)}<|vision_end|>"
            extra = {
                "grid": grids[i : i + 1],
                "layers": [own[i] for own in output.deepstack_features],
            }
            seen.append(Seen(self.tokenizer.ids(text, control=True), tokens, extra))
        return seen

    def image_inputs(self, ids: torch.Tensor, images: list[Seen]) -> dict[str, Any]:
        positions, _ = self.model.model.get_rope_index(
            ids,
            mm_token_type_ids=(ids == self.model.config.image_token_id).int(),
            image_grid_thw=torch.cat([image.extra["grid"] for image in images]),
        )
        encoded = _encoded(images)
        encoded.deepstack_features = list(zip(*(i.extra["layers"] for i in images), strict=True))
        return {"mm_encoder_outputs": {"image": encoded}, "position_ids": positions}

    def label_ids(self, labels: Sequence[str]) -> tuple[list[int], list[int]]:
        return [], [self.tokenizer.ids(label)[0] for label in labels]


def _encoded(images: list[Seen]) -> Any:
    return BaseModelOutputWithPooling(pooler_output=[image.tokens for image in images])


FAMILIES: dict[str, type[LocalVlm]] = {"smolvlm": SmolVlm, "qwen3_vl": Qwen3Vl}


def family_of(folder: Path) -> type[LocalVlm] | None:
    """None for another architecture, or a checkpoint whose template has it think first."""
    thinks = any(b"<think>" in path.read_bytes() for path in folder.glob("chat_template.*"))
    kind = json.loads((folder / "config.json").read_bytes()).get("model_type")
    return None if thinks else FAMILIES.get(kind)
