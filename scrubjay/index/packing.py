"""A record's parts as they are kept in a row."""

import json
from functools import lru_cache
from typing import Any

import numpy as np

from scrubjay.records import Box, Floats, Record, Word

REMEMBERED_SENTENCES = 30_000  # about thirty hours of talk


def pack_vector(vector: Floats | None) -> bytes | None:
    return None if vector is None else np.asarray(vector, np.float16).tobytes()


def pack_detail(record: Record) -> str:
    parts = {"words": record.words, "boxes": record.boxes, "data": record.data}
    return json.dumps({k: v for k, v in parts.items() if v}, default=lambda x: x.tolist())


def unpack(row: tuple[Any, ...]) -> Record:
    start_s, end_s, known_s, text, vector, detail = row
    words, detail = _words_apart(detail) if detail.startswith('{"words"') else ((), detail)
    parts = json.loads(detail) if detail != "{}" else {}
    return Record(
        start_s,
        end_s,
        text,
        vector=None if vector is None else np.frombuffer(vector, np.float16).astype(np.float32),
        words=words,
        boxes=tuple(Box(*box) for box in parts.get("boxes", ())),
        data=parts.get("data", {}),
        known_s=known_s,
    )


@lru_cache(maxsize=REMEMBERED_SENTENCES)
def _words_apart(detail: str) -> tuple[tuple[Word, ...], str]:
    """A question reads the transcript several times, and its timed words are most of the cost."""
    parts = json.loads(detail)
    return tuple(Word(*word) for word in parts.pop("words")), json.dumps(parts)
