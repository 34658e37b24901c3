"""Any chat model that transformers has, with or without images, through its own chat template."""

import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from scrubjay.errors import ModelError, ReplyError
from scrubjay.models import meter
from scrubjay.models.replies import THINKING_TOKENS, label_in, without_thinking
from scrubjay.models.roles import Limits, Prompt
from scrubjay.models.runtime import Runtime
from scrubjay.records import Floats

LABEL_TOKENS = 64


class Templated:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        self._sees = type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        reader = transformers.AutoProcessor if self._sees else transformers.AutoTokenizer
        try:
            self._processor = reader.from_pretrained(folder, trust_remote_code=False)
        except ImportError as error:
            raise ModelError(
                f"This model needs more packages. Install Scrubjay's `vlm` extra. {error}"
            ) from error
        kinds = transformers.AutoModelForImageTextToText, transformers.AutoModelForCausalLM
        self._model = runtime.load(kinds[not self._sees], folder, runtime.half)
        self._runtime, self._lock = runtime, threading.Lock()
        self._tokenizer = getattr(self._processor, "tokenizer", self._processor)
        controls = [t.content for t in self._tokenizer.added_tokens_decoder.values() if t.special]
        self._control = re.compile("|".join(map(re.escape, controls)) or "$^")
        self.limits = Limits(
            context_tokens=getattr(config.get_text_config(), "max_position_embeddings", None),
            max_images=None if self._sees else 0,
            thinks=self._rendered(["?"]).rstrip().endswith("<think>"),
        )

    def generate(self, prompt: Prompt, max_tokens: int) -> str:
        most = max_tokens + THINKING_TOKENS * self.limits.thinks
        with self._lock, self._runtime.running():
            inputs = self._inputs(prompt)
            output = self._model.generate(**inputs, max_new_tokens=most, do_sample=False)[0]
            length = inputs["input_ids"].shape[1]
            reply = output if self._model.config.is_encoder_decoder else output[length:]
            text = self._tokenizer.decode(reply, skip_special_tokens=True)
        meter.spend(length, len(reply))
        if self.limits.thinks and "</think>" not in text:
            raise ReplyError(f"The model was still thinking after {len(reply):,} tokens.")
        return without_thinking(text)

    def choose(self, prompt: Prompt, endings: Sequence[str], labels: Sequence[str]) -> Floats:
        return np.stack([self._chances([*prompt, ending], labels) for ending in endings])

    def _chances(self, prompt: Prompt, labels: Sequence[str]) -> Floats:
        if self.limits.thinks:
            if (label := label_in(reply := self.generate(prompt, LABEL_TOKENS), labels)) is None:
                raise ReplyError(f"The model gave none of {', '.join(labels)}: {reply[:200]!r}.")
            return np.eye(len(labels), dtype=np.float32)[label]
        with self._lock, self._runtime.running():
            inputs = self._inputs(prompt)
            [logits] = self._model.generate(
                **inputs, max_new_tokens=1, do_sample=False, output_logits=True,
                return_dict_in_generate=True,
            ).logits  # fmt: skip
            odds = [logits[0, self._first_tokens(label)].float().logsumexp(0) for label in labels]
        meter.spend(inputs["input_ids"].shape[1], 1)
        return torch.stack(odds).softmax(0).cpu().numpy()

    def _first_tokens(self, label: str) -> list[int]:
        """A reply may or may not begin with a space."""
        spelled = self._tokenizer([label, f" {label}"], add_special_tokens=False)["input_ids"]
        return list(
            {next(i for i in ids if self._tokenizer.decode([i]).strip()) for ids in spelled}
        )

    def _inputs(self, prompt: Prompt) -> Any:
        pictures = (
            {"images": found} if (found := [p for p in prompt if not isinstance(p, str)]) else {}
        )
        inputs = self._processor(
            text=[self._rendered(prompt)], add_special_tokens=False, return_tensors="pt", **pictures
        ).to(self._runtime.device)
        return inputs.to(self._model.dtype) if self._sees else inputs

    def _rendered(self, prompt: Prompt) -> str:
        """A video's words may spell a control token, which a space then breaks."""
        parts = [
            {"type": "text", "text": self._control.sub(lambda m: f"{m[0][0]} {m[0][1:]}", part)}
            if isinstance(part, str)
            else {"type": "image"}
            for part in prompt
        ]
        content = parts if self._sees else "".join(part.get("text", "") for part in parts)
        return self._processor.apply_chat_template(
            [{"role": "user", "content": content}],
            add_generation_prompt=True, tokenize=False, enable_thinking=False,
        )  # fmt: skip
