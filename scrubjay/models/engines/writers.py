"""Small text models of the T5 family, in 8 bits, through CTranslate2."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np

from scrubjay.models.conversion import converted
from scrubjay.models.engines.ct2 import started
from scrubjay.models.roles import Prompt
from scrubjay.models.runtime import Runtime, Tokenizer
from scrubjay.records import Floats

MAX_PROMPT_TOKENS = 1024
_CPU = ctranslate2.Device.cpu


class Writer:
    """Fills the text role with flan-t5 and its kind."""

    def __init__(self, folder: Path, runtime: Runtime) -> None:
        def convert(draft: Path) -> None:
            converter = ctranslate2.converters.TransformersConverter(str(folder))
            converter.convert(str(draft), quantization="int8")

        path = converted(folder, runtime.cache, "text-int8", convert)

        def load(kind: str) -> Any:  # T5's activations overflow half precision
            return ctranslate2.Translator(
                str(path), kind, device_index=runtime.device.index or 0 if kind == "cuda" else 0,
                compute_type="int8_float32", intra_threads=runtime.threads,
            )  # fmt: skip

        def run(model: Any) -> None:
            model.translate_batch([["</s>"]], max_decoding_length=1)

        self._model = started("The text model", runtime.device.type, load, run)
        self._tokenizer = Tokenizer(folder)

    def generate(self, prompt: Prompt, max_tokens: int) -> str:
        tokens = self._run(prompt, [""], max_tokens)[0].hypotheses[0]
        return self._tokenizer.decode(self._tokenizer.raw.convert_tokens_to_ids(tokens))

    def choose(self, prompt: Prompt, endings: Sequence[str], labels: Sequence[str]) -> Floats:
        ids = [self._tokenizer.ids(label)[0] for label in labels]
        results = self._run(prompt, endings, 1, return_logits_vocab=True, return_end_token=True)
        logits = np.array(
            [np.array(result.logits[0][0].to_device(_CPU))[ids] for result in results]
        )
        powers = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(powers / powers.sum(axis=1, keepdims=True), np.float32)

    def _run(self, prompt: Prompt, endings: Sequence[str], length: int, **options: Any) -> Any:
        text, raw = "".join(part for part in prompt if isinstance(part, str)), self._tokenizer.raw
        # A question comes last, so a prompt that is too long loses its start.
        bodies = (self._tokenizer.ids(text + end)[-MAX_PROMPT_TOKENS:] for end in endings)
        batch = [[*raw.convert_ids_to_tokens(body), raw.eos_token] for body in bodies]
        return self._model.translate_batch(
            batch, beam_size=1, max_decoding_length=length, max_input_length=0, **options
        )
