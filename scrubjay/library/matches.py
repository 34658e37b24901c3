"""What search reads of an index, and what each way of searching gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np

from scrubjay.index.video import VideoIndex
from scrubjay.models.registry import Models
from scrubjay.records import Floats
from scrubjay.tools.embedding import EMBEDDING
from scrubjay.tools.sightings.reading import SIGHTINGS

Kind = Literal["words", "look"]
KINDS: tuple[Kind, ...] = ("words", "look")
ROLE = {"words": "text_embedding", "look": "image_embedding"}


class Match(NamedTuple):
    key: str
    video: str
    track: str
    start_s: float
    end_s: float
    text: str
    language: str
    similarity: float  # a cosine
    overlap: float = 0.0  # the share of the query's terms that it has, rare terms counting more


class Finder(Protocol):
    def find(self, kind: Kind, vector: Floats, words: Sequence[str], limit: int) -> list[Match]:
        """The records nearest to a vector, and those that have the words."""


@dataclass(frozen=True)
class Table:
    """One video's searchable records of one kind, as columns."""

    tracks: Sequence[str]
    spans: np.ndarray  # a start and an end in each row
    texts: Sequence[str]
    terms: Sequence[str]  # each text's, joined by spaces
    languages: Sequence[str]
    vectors: Floats

    def row(self, i: int) -> tuple[str, float, float, str, str]:
        """The fields of a `Match` that describe a record."""
        start_s, end_s = self.spans[i].tolist()
        return self.tracks[i], start_s, end_s, self.texts[i], self.languages[i]

    @classmethod
    def read(cls, index: VideoIndex, kind: Kind) -> "Table":
        with index.store() as store:
            rows = store.searchable(EMBEDDING if kind == "look" else None)
            if kind == "look" and _has_comparable_crops(index):
                rows += store.searchable(SIGHTINGS)
        tracks, starts_s, ends_s, texts, terms, languages, packed = (
            zip(*rows, strict=True) if rows else [()] * 7
        )
        flat = np.frombuffer(b"".join(packed), np.float16).astype(np.float32)
        spans = np.column_stack([starts_s, np.minimum(ends_s, index.end_s)])
        return cls(tracks, spans, texts, terms, languages, flat.reshape(len(rows), -bool(rows)))


def is_comparable(index: VideoIndex, kind: Kind, model: str) -> bool:
    """Whether its vectors are from this model."""
    if kind == "words":
        return all(track.embedder == model for track in index.tracks.values())
    track = index.tracks.get(EMBEDDING)
    return track is None or track.recipe.get("model", model) == model


def model_of(kind: Kind, models: Models) -> str:
    return models.name(ROLE[kind])


def _has_comparable_crops(index: VideoIndex) -> bool:
    frames, sightings = index.tracks.get(EMBEDDING), index.tracks.get(SIGHTINGS)
    return bool(
        frames and sightings and frames.recipe.get("model") == sightings.recipe.get("crops")
    )
