"""The separate times that a thing is on screen, from its frames' scores."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from scrubjay.evidence import Evidence, to_log_odds
from scrubjay.plan import Plan
from scrubjay.records import Floats

MATCH_MARGIN = 5 / 3  # in log-odds: a frame this far behind the best shows something else
NO_MATCH = 0.1192  # a probability
DIP_S = 4.0  # a showing survives a weaker match for this long
EDGE_S = 12.0  # of a showing, for its first or last moment
MAX_COUNTED = 40  # frames in which individuals are counted, besides one of each appearance


def may_be_in_an_appearance(odds: Floats) -> NDArray[np.bool_]:
    """Which frames `appearances` can make any use of, by their log-odds."""
    best = float(odds.max())
    return (odds > best - 2 * MATCH_MARGIN) & (best > to_log_odds(NO_MATCH))


def appearances(frames: Sequence[Evidence]) -> list[list[Evidence]]:
    """Runs of consecutive frames that match about as well as the best one does."""
    best = to_log_odds(max(frame.score for frame in frames))
    runs: list[list[Evidence]] = []
    reach_s = dip_s = -np.inf  # how far the last run has got, and how far a dip in it may last
    for frame in sorted(frames, key=lambda e: e.start_s):
        odds, joins = to_log_odds(frame.score), frame.start_s <= reach_s + 1e-3
        if odds > best - MATCH_MARGIN and frame.score > NO_MATCH:
            if not joins:
                runs.append([])
            runs[-1].append(frame)
            reach_s, dip_s = frame.end_s, frame.end_s + DIP_S
        elif joins and odds > best - 2 * MATCH_MARGIN and frame.end_s <= dip_s:
            reach_s = frame.end_s
    return runs


def each_appearance(plan: Plan, frames: list[Evidence]) -> Iterator[Evidence]:
    runs = appearances(frames)
    if plan.goal == "individuals":  # who comes and goes within a run counts too
        matched = [frame for run in runs for frame in run]
        owners = [number for number, run in enumerate(runs) for _ in run]
        kept = set(np.linspace(0, len(matched) - 1, min(len(matched), MAX_COUNTED)).astype(int))
        missed = set(owners) - {owners[i] for i in kept}
        kept |= {owners.index(number) + len(runs[number]) // 2 for number in missed}
        yield from (matched[i].but(appearance=owners[i]) for i in sorted(kept))
        return
    for run in runs:
        best = max(run, key=lambda e: e.score)
        yield best.model_copy(update={"start_s": run[0].start_s, "end_s": run[-1].end_s})


def one_appearance(plan: Plan, frames: list[Evidence]) -> list[Evidence]:
    """The frames of the first, the last or the clearest showing, each marked with its start."""
    if not (runs := appearances(frames)):
        return frames
    # One long take may show several people in turn, so only its edge is the first or the last.
    if plan.look == "first":
        run = runs[0]
        kept = [frame for frame in run if frame.start_s < run[0].start_s + EDGE_S]
    elif plan.look == "last":
        run = runs[-1]
        kept = [frame for frame in run if frame.end_s > run[-1].end_s - EDGE_S]
    else:
        run = kept = max(runs, key=lambda run: max(frame.score for frame in run))
    return [frame.but(since_s=run[0].start_s) for frame in kept]
