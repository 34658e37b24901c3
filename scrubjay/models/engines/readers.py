"""Small text models that read: a cross-encoder and an extractive reader."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from scrubjay.models.roles import Extract
from scrubjay.models.runtime import Runtime, Tokenizer, in_batches_by_length
from scrubjay.records import Floats

MAX_PAIR_TOKENS = 320
MAX_EXTRACT_TOKENS = 30
READ_AT_ONCE = 16


def _pairs(tokenizer: Tokenizer, question: str, passages: Sequence[str], **options: Any) -> Any:
    return tokenizer(
        [question] * len(passages), list(passages),
        padding=True, truncation=True, max_length=MAX_PAIR_TOKENS, return_tensors="pt", **options,
    )  # fmt: skip


class CrossEncoder:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self._runtime = runtime
        kind = transformers.AutoModelForSequenceClassification
        self._model = runtime.load(kind, folder, runtime.half)
        self._tokenizer = Tokenizer(folder)

    def relevance(self, question: str, passages: Sequence[str]) -> Floats:
        def run(batch: Sequence[str]) -> torch.Tensor:
            inputs = _pairs(self._tokenizer, question, batch).to(self._runtime.device)
            return self._model(**inputs).logits[:, -1]

        with self._runtime.running():
            return in_batches_by_length(passages, 4, run).numpy()


class SpanReader:
    """A model trained on SQuAD 2.0, which can say that a passage has no answer."""

    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self._runtime = runtime
        self._model = runtime.load(transformers.AutoModelForQuestionAnswering, folder, runtime.half)
        self._tokenizer = Tokenizer(folder)

    def extract(self, question: str, passages: Sequence[str]) -> list[Extract]:
        found: dict[int, Extract] = {}
        order = sorted(range(len(passages)), key=lambda i: len(passages[i]))
        for rows in (order[i : i + READ_AT_ONCE] for i in range(0, len(order), READ_AT_ONCE)):
            batch = [passages[i] for i in rows]
            inputs = _pairs(self._tokenizer, question, batch, return_offsets_mapping=True)
            offsets = inputs.pop("offset_mapping")
            with self._runtime.running():
                output = self._model(**inputs.to(self._runtime.device))
                logits = torch.stack([output.start_logits, output.end_logits], dim=1).float().cpu()
            for row, i in enumerate(rows):
                inside = torch.tensor([part == 1 for part in inputs.sequence_ids(row)])
                found[i] = self._best(passages[i], offsets[row], inside, *logits[row])
        return [found[i] for i in range(len(passages))]

    def _best(
        self,
        passage: str,
        offsets: torch.Tensor,
        inside: torch.Tensor,
        starts: torch.Tensor,
        ends: torch.Tensor,
    ) -> Extract:
        allowed = (inside[:, None] & inside[None]).triu().tril(MAX_EXTRACT_TOKENS)
        scores = (starts[:, None] + ends[None]).masked_fill(~allowed, -1e4)
        first, last = divmod(int(scores.argmax()), len(inside))
        start, end = int(offsets[first, 0]), int(offsets[last, 1])
        text = said_once(passage[start:end].strip())
        return Extract(text, start, float(scores.max() - starts[0] - ends[0]))


def said_once(span: str) -> str:
    """Where two sentences give the answer, a reader may begin it in one and end it in the other."""
    twice = re.fullmatch(r"(.+)\b.*?(?:[.?!]\s|\n).*\b\1[.?!]?", span, re.DOTALL | re.IGNORECASE)
    return twice[1] if twice else span
