"""Cuts the picture into events as it arrives, by StreamRAG's depth score."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from scrubjay.records import Record, Span
from scrubjay.tools.base import NEVER_SKIP, Feed, Tool
from scrubjay.tools.embedding import EMBEDDING, STEP_S

EVENTS = "events"
WINDOW = 8
DEVIATIONS = 0.7
LONGEST_S = 30.0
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


def scenes(embeddings: Sequence[Record]) -> list[Span]:
    """Stretches with no boundary in them, however long, up to the newest frame."""
    starts = [embeddings[0].start_s] if embeddings else []
    for before, after in pairwise(embeddings):
        depth = (2 * (1 - _similarity(before, after))) ** 2
        if depth > _floor(after.data.get("cut", False)) or after.start_s > before.end_s:
            starts.append(after.start_s)
    return [Span(*edges) for edges in pairwise([*starts, *(e.end_s for e in embeddings[-1:])])]


class Events(Tool):
    name = EVENTS
    reads = EMBEDDING
    patience_s = NEVER_SKIP

    def observe(self, feed: Feed) -> Iterator[Record]:
        state = feed.state
        previous = feed.view.record_at(EMBEDDING, feed.start_s - STEP_S) if state else None
        for time_s, current in feed.steps(STEP_S):
            if previous is None:
                previous = current
                state.update(start_s=current.start_s, window=[1.0], opened="start")
            # An unchanged picture repeats its embedding, so that the window runs at a fixed rate.
            state["window"] = [*state["window"][1 - WINDOW :], _similarity(previous, current)]
            cut = previous.data.get("cut", False)
            if is_boundary(state["window"], cut=cut) and previous.start_s > state["start_s"]:
                yield _close(state, previous.start_s, "boundary")
                state["window"] = [1.0, state["window"][-1]]
            elif time_s - STEP_S - state["start_s"] >= LONGEST_S:
                yield _close(state, time_s - STEP_S, "longest")
            previous = current
        if state and (end_s := feed.end_s) > state["start_s"]:
            yield _close(state, end_s, "", known_s=end_s)


def _close(
    state: dict[str, Any], end_s: float, next_opened: str, known_s: float | None = None
) -> Record:
    event = Record(state["start_s"], end_s, data={"opened": state["opened"]}, known_s=known_s)
    state.update(start_s=end_s, opened=next_opened)
    return event


def _floor(cut: bool) -> float:
    return FLOOR_AT_CUT if cut else FLOOR


def _similarity(one: Record, other: Record) -> float:
    if one.start_s == other.start_s or one.vector is None or other.vector is None:
        return 1.0
    return float(one.vector @ other.vector)
