"""Small text models in 8 bits on the processor, through CTranslate2: T5, and chat models."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np

from scrubjay.models.conversion import converted
from scrubjay.models.roles import Prompt
from scrubjay.models.runtime import Runtime, Tokenizer
from scrubjay.records import Floats

MAX_PROMPT_TOKENS = 1024
_PLACE = "\ue000"  # stands for the prompt, while a chat template is laid out around it


class Writer:
    """Fills the text role with flan-t5 and its kind, or a decoder that has a chat template."""

    def __init__(self, folder: Path, runtime: Runtime, *, is_decoder: bool) -> None:
        def convert(draft: Path) -> None:
            converter = ctranslate2.converters.TransformersConverter(str(folder))
            converter.convert(str(draft), quantization="int8")

        kind = ctranslate2.Generator if is_decoder else ctranslate2.Translator
        path = converted(folder, runtime.cache, "text-int8", convert)
        self._model = kind(str(path), "cpu", compute_type="int8", intra_threads=runtime.threads)
        self._tokenizer, self._is_decoder = Tokenizer(folder), is_decoder
        around = ["", self._tokenizer.raw.eos_token]
        if is_decoder:
            around = self._tokenizer.raw.apply_chat_template(
                [{"role": "user", "content": _PLACE}], add_generation_prompt=True, tokenize=False
            ).split(_PLACE)
        self._opening, self._closing = (self._tokenizer.ids(t, control=True) for t in around)

    def generate(self, prompt: Prompt, max_tokens: int) -> str:
        tokens = self._run(prompt, [""], max_tokens)[0][0]
        return self._tokenizer.decode(self._tokenizer.raw.convert_tokens_to_ids(tokens))

    def choose(self, prompt: Prompt, endings: Sequence[str], labels: Sequence[str]) -> Floats:
        ids = [self._tokenizer.ids(label)[0] for label in labels]
        results = self._run(prompt, endings, 1, return_logits_vocab=True, return_end_token=True)
        logits = np.array([np.array(result.logits[0][0])[ids] for _, result in results])
        powers = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(powers / powers.sum(axis=1, keepdims=True), np.float32)

    def _run(
        self, prompt: Prompt, endings: Sequence[str], length: int, **options: Any
    ) -> list[tuple[list[str], Any]]:
        text = "".join(part for part in prompt if isinstance(part, str))
        # A question comes last, so a prompt that is too long loses its start.
        bodies = (self._tokenizer.ids(text + end)[-MAX_PROMPT_TOKENS:] for end in endings)
        as_tokens = self._tokenizer.raw.convert_ids_to_tokens
        batch = [as_tokens([*self._opening, *body, *self._closing]) for body in bodies]
        if self._is_decoder:
            results = self._model.generate_batch(
                batch, max_length=length, include_prompt_in_result=False, **options
            )
            return [(result.sequences[0], result) for result in results]
        results = self._model.translate_batch(
            batch, beam_size=1, max_decoding_length=length, max_input_length=0, **options
        )
        return [(result.hypotheses[0], result) for result in results]
