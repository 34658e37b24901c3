"""Cuts the picture into events as it arrives, by StreamRAG's depth score."""

from collections.abc import Iterator
from typing import Any

from scrubjay.algorithms.boundaries import WINDOW, is_boundary, similarity
from scrubjay.records import Record
from scrubjay.tooling.base import NEVER_SKIP, Feed, Tool
from scrubjay.tools.embedding import EMBEDDING, STEP_S

EVENTS = "events"
LONGEST_S = 30.0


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
            likeness = feed.models.scale("picture_likeness").apply(similarity(previous, current))
            state["window"] = [*state["window"][1 - WINDOW :], likeness]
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
