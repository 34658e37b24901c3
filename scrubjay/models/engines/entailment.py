"""Whether a passage bears a claim out, by a model trained on natural language inference."""

from collections.abc import Sequence
from pathlib import Path

import torch
import transformers

from scrubjay.errors import ModelError
from scrubjay.models.roles import Verdict
from scrubjay.models.runtime import Runtime, Tokenizer, in_batches

MAX_PAIR_TOKENS = 384


class Entailment:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self._runtime = runtime
        kind = transformers.AutoModelForSequenceClassification
        self._model = runtime.load(kind, folder, runtime.wide_half)
        self._tokenizer = Tokenizer(folder)
        labels = {name.lower(): i for i, name in self._model.config.id2label.items()}
        if not {"entailment", "contradiction"} <= labels.keys():
            raise ModelError("entailment_model needs the labels entailment and contradiction.")
        self._columns = [labels["entailment"], labels["contradiction"]]

    def judge(self, passages: Sequence[str], claims: Sequence[str]) -> list[Verdict]:
        def run(batch: Sequence[tuple[str, str]]) -> torch.Tensor:
            inputs = self._tokenizer(
                *map(list, zip(*batch, strict=True)),
                padding=True, truncation=True, max_length=MAX_PAIR_TOKENS, return_tensors="pt",
            ).to(self._runtime.device)  # fmt: skip
            return self._model(**inputs).logits.float().softmax(-1)[:, self._columns]

        with self._runtime.running():
            chances = in_batches(list(zip(passages, claims, strict=True)), 4, run)
        return [Verdict(*row) for row in chances.tolist()]
