"""Where one event ends and the next begins, by StreamRAG's depth score."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from scrubjay.records import Record, Span

WINDOW = 8
DEVIATIONS = 0.7
# The floor: the least depth of a boundary. Less is needed where the pixels cut too.
FLOOR, FLOOR_AT_CUT = (2 * 0.38) ** 2, (2 * 0.12) ** 2


def depths(similarities: Sequence[float]) -> list[float]:
    """d_i = (c_left + c_right − 2·c_i)², with the peaks found by climbing away from i."""

    def peak(values: Sequence[float]) -> float:
        return next((a for a, b in pairwise(values) if b < a), values[-1])

    return [
        (peak(similarities[i::-1]) + peak(similarities[i:]) - 2 * c) ** 2
        for i, c in enumerate(similarities)
    ]


def is_boundary(similarities: Sequence[float], *, cut: bool) -> bool:
    """Whether the last similarity but one is a boundary: the last one gives its right slope."""
    if len(similarities) < 3:
        return False
    scores = np.array(depths(similarities[-WINDOW:]))
    return bool(scores[-2] > max(scores.mean() + DEVIATIONS * scores.std(), _floor(cut)))


def scenes(embeddings: Sequence[Record], likeness: Callable[[float], float]) -> list[Span]:
    """Stretches with no boundary in them, however long, up to the newest frame.

    `likeness` takes the embedding's cosines to the scale that the floors are on.
    """
    starts = [embeddings[0].start_s] if embeddings else []
    for before, after in pairwise(embeddings):
        depth = (2 * (1 - likeness(similarity(before, after)))) ** 2
        if depth > _floor(after.data.get("cut", False)) or after.start_s > before.end_s:
            starts.append(after.start_s)
    return [Span(*edges) for edges in pairwise([*starts, *(e.end_s for e in embeddings[-1:])])]


def _floor(cut: bool) -> float:
    return FLOOR_AT_CUT if cut else FLOOR


def similarity(one: Record, other: Record) -> float:
    if one.start_s == other.start_s or one.vector is None or other.vector is None:
        return 1.0
    return float(one.vector @ other.vector)
