"""LoRA on a vision model's tower and projector: training it, and saving it for the ranker."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from PIL.Image import Image
from safetensors.torch import load_file, save_file

from scrubjay.errors import ModelError
from scrubjay.extras import require
from scrubjay.models.engines.vlm_families import family_of
from scrubjay.models.hub import ADAPTER_WEIGHTS
from scrubjay.models.runtime import Runtime
from scrubjay.records import Floats

RANK = 16
TRAINED_BLOCKS = 1 / 3  # the tower's last; going back through the rest would double the cost
MAX_GRADIENT = 1.0
_STATE = "training.safetensors"


class Student:
    """The language model is frozen: it passes gradients back, and learns nothing."""

    def __init__(self, folder: Path, name: str, runtime: Runtime, seed: int) -> None:
        self._peft = require("peft", "train")
        if (family := family_of(folder)) is None:
            raise ModelError(
                f"An adapter can be trained for SmolVLM or Qwen3-VL, and not for {folder}."
            )
        self._vlm = family(folder, replace(runtime, training=True))
        torch.manual_seed(seed)
        config = self._peft.LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules=self._targets())
        self._model = self._peft.get_peft_model(self._vlm.model, config)
        config.base_model_name_or_path = name
        self._weights = {n: w for n, w in self._model.named_parameters() if w.requires_grad}
        self._optimizer = torch.optim.AdamW(self._weights.values(), weight_decay=0.0)

    def learn(
        self, image: Image, prompts: Sequence[str], labels: Sequence[str], wanted: Floats
    ) -> float:
        """Adds the gradient of the cross-entropy between each prompt's labels and `wanted`."""
        torch.set_num_threads(self._vlm.runtime.threads)
        logits = self._vlm.label_logits(self._vlm.encode([image]), prompts, labels)
        loss = torch.nn.functional.cross_entropy(logits, torch.from_numpy(wanted).to(logits))
        loss.backward()
        return float(loss.detach())

    def step(self, rate: float) -> None:
        torch.nn.utils.clip_grad_norm_(self._weights.values(), MAX_GRADIENT)
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.step()
        self._optimizer.zero_grad()

    def checkpoint(self, folder: Path) -> None:
        """One file, replaced whole, so that a crash leaves the one before."""
        tensors = {f"weight/{name}": weight.detach() for name, weight in self._weights.items()}
        for name, weight in self._weights.items():
            tensors |= {f"{part}/{name}": v for part, v in self._optimizer.state[weight].items()}
        save_file(tensors, draft := folder / f"{_STATE}.tmp")
        draft.replace(folder / _STATE)

    def resume(self, folder: Path) -> int:
        """The steps already taken."""
        if not (folder / _STATE).exists():
            return 0
        steps = 0
        for label, tensor in load_file(folder / _STATE).items():
            part, _, name = label.partition("/")
            weight = self._weights[name]
            if part == "weight":
                weight.data.copy_(tensor)
            else:
                steps = int(tensor) if part == "step" else steps
                self._optimizer.state[weight][part] = (
                    tensor if part == "step" else tensor.to(weight)
                )
        return steps

    def save(self, folder: Path) -> None:
        """In peft's own layout. The weights come last, so their presence marks a whole adapter."""
        self._model.peft_config["default"].save_pretrained(folder)
        weights: Any = self._peft.get_peft_model_state_dict(
            self._model, save_embedding_layers=False
        )
        save_file(weights, draft := folder / f"{ADAPTER_WEIGHTS}.tmp")
        draft.replace(folder / ADAPTER_WEIGHTS)

    def _targets(self) -> list[str]:
        inner = self._vlm.model.model
        blocks = inner.get_submodule(self._vlm.blocks)
        first = len(blocks) - max(1, round(TRAINED_BLOCKS * len(blocks)))
        parts = [
            *(f"{self._vlm.blocks}.{i}" for i in range(first, len(blocks))),
            self._vlm.projector,
        ]
        return [
            f"model.{name}"
            for part in parts
            for name, module in inner.get_submodule(part).named_modules(prefix=part)
            if isinstance(module, torch.nn.Linear)
        ]
