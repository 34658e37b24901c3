"""Parsing questions with a small network over a frozen sentence encoder's word states."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import nn

from scrubjay.models.engines.embedders import SentenceEncoder
from scrubjay.models.parse import LABELS, TAGS, Parse, Word, word_spans

WEIGHTS = Path(__file__).with_name("parser.safetensors")
LAYERS = (2, 12)  # an early layer knows the word itself, and the last its sense in any language
FEATURES = len(LAYERS) * 384 + 1
WIDTH = 128
ARTICLES = ("the", "a", "an")
NAMING = (
    "topic",
    "person",
    "speaker",
    "item",
    "anchor",
)  # an article takes these from the next word
# In doubt, a word is kept and left as it is. The other tags need an even chance.
LEAST_CHANCE = {"subject": 0.2, "topic": 0.35, "object": 0.35, "context": 0.6, "reference": 0.6}


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Dropout(0.2), nn.Linear(FEATURES, WIDTH), nn.GELU())
        self.read = nn.GRU(WIDTH, WIDTH // 2, 2, batch_first=True, bidirectional=True, dropout=0.1)
        self.mix = nn.Sequential(nn.Dropout(0.1), nn.Linear(2 * WIDTH, 2 * WIDTH), nn.GELU())
        self.tags = nn.Linear(2 * WIDTH, len(TAGS))
        self.labels = nn.Linear(2 * WIDTH, sum(map(len, LABELS.values())))

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, list[torch.Tensor]]:
        """For texts of one length in words: the logits of each word's tags, and of each label."""
        words = self.narrow(features)
        words = self.mix(torch.cat([words, self.read(words)[0]], dim=-1))
        labels = self.labels(words.amax(dim=1))
        return self.tags(words), labels.split([len(values) for values in LABELS.values()], dim=-1)


def features_of(texts: Sequence[str], encoder: SentenceEncoder) -> list[torch.Tensor]:
    """A row for each word. People type in any case, so a capital is only one feature."""
    spans = [word_spans(text) for text in texts]
    lowered = ["".join(letter.lower()[0] for letter in text) for text in texts]
    rows = []
    states = encoder.span_states(lowered, spans, LAYERS)
    for text, own, state in zip(texts, spans, states, strict=True):
        layers = nn.functional.layer_norm(state, state.shape[-1:]).flatten(1)
        capitals = torch.tensor([[3.0 * text[start].isupper()] for start, _ in own])
        rows.append(torch.cat([layers, capitals], dim=1))
    return rows


class QuestionParser:
    def __init__(self, encoder: SentenceEncoder) -> None:
        self._encoder = encoder
        self._network = Network().eval().requires_grad_(False)
        self._network.load_state_dict(load_file(WEIGHTS))
        self._parse = lru_cache(maxsize=64)(self._parse_anew)

    def parse(self, text: str) -> Parse:
        return self._parse(text if text.strip() else "?")

    def forget(self) -> None:
        self._parse.cache_clear()

    def _parse_anew(self, text: str) -> Parse:
        tags, labels = self._network(features_of([text], self._encoder)[0][None])
        spans, names = word_spans(text), [TAGS.index(tag) for tag in NAMING]
        for i, (start, end) in enumerate(spans[:-1]):
            if text[start:end].lower() in ARTICLES:
                tags[0, i, names] = tags[0, i + 1, names]
        least = torch.tensor([LEAST_CHANCE.get(tag, 0.5) for tag in TAGS])
        words = tuple(
            Word(start, end, frozenset(tag for tag, has in zip(TAGS, row, strict=True) if has))
            for (start, end), row in zip(spans, (tags[0].sigmoid() > least).tolist(), strict=True)
        )
        chances = {
            name: dict(zip(values, logits[0].softmax(dim=-1).tolist(), strict=True))
            for (name, values), logits in zip(LABELS.items(), labels, strict=True)
        }
        return Parse(text, words, chances)
