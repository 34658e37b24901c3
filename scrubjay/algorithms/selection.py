"""Choosing frames by relevance and diversity. Each function returns indices in the order chosen."""

import numpy as np
from numpy.typing import NDArray

from scrubjay.records import Floats, Span

RELEVANCE_WEIGHT = 0.9  # QSVideo's λ
RADIUS = 1  # windows on each side of an anchor; the paper leaves it open

Ints = NDArray[np.intp]


def cut_windows(times_s: Floats, span: Span, count: int) -> Ints:
    """The window that each time falls in, of `count` equal ones."""
    share = (times_s - span.start_s) / max(span.end_s - span.start_s, 1e-9)
    return np.clip((share * count).astype(np.intp), 0, count - 1)


def anchor_and_neighbours(
    windows: Ints, relevance: Floats, features: Floats, radius: int = RADIUS
) -> list[int]:
    """QSVideo on a recording: the best unvisited frame, then a frame from each window near it."""
    relevance = _rescaled(relevance)
    unvisited = set(windows.tolist())
    chosen: list[int] = []
    while unvisited:
        anchor = int(np.where(np.isin(windows, list(unvisited)), relevance, -1).argmax())
        home = int(windows[anchor])
        chosen.append(anchor)
        unvisited.remove(home)
        for window in sorted(unvisited & set(range(home - radius, home + radius + 1))):
            chosen.append(_best(windows == window, relevance, _distance(features, anchor)))
            unvisited.remove(window)
    return chosen


def newest_first(windows: Ints, relevance: Floats, features: Floats) -> list[int]:
    """QSVideo on a stream: backwards, each window measured against the frame just chosen."""
    relevance = _rescaled(relevance)
    chosen: list[int] = []
    for window in np.unique(windows)[::-1]:
        distance = _distance(features, chosen[-1]) if chosen else np.zeros_like(relevance)
        chosen.append(_best(windows == window, relevance, distance))
    return chosen


def relevant(log_odds: Floats, features: Floats, count: int, margin: float) -> list[int]:
    """Only frames within `margin` of the best, wherever they are, each unlike those before it."""
    eligible = log_odds >= log_odds.max() - margin
    relevance = np.clip(1 + (log_odds - log_odds.max()) / margin, 0, 1)
    chosen = [int(log_odds.argmax())]
    nearest = np.ones_like(relevance)
    while len(chosen) < count:
        eligible[chosen[-1]] = False
        if not eligible.any():
            break
        nearest = np.minimum(nearest, _distance(features, chosen[-1]))
        chosen.append(_best(eligible, relevance, nearest))
    return chosen


def spread(features: Floats, weights: Floats, count: int) -> list[int]:
    """Coverage: the frames that best stand in for all the others, by time on screen."""
    similarity = features @ features.T
    covered = np.full(len(features), similarity.min())
    chosen: list[int] = []
    while len(chosen) < min(count, len(features)):
        gain = np.maximum(similarity - covered, 0) @ weights
        gain[chosen] = -1
        chosen.append(int(gain.argmax()))
        covered = np.maximum(covered, similarity[chosen[-1]])
    return chosen


def unusual(features: Floats, weights: Floats, count: int, unit: float = 1.0) -> list[int]:
    """The frames least like what is on screen for most of the time.

    `unit` is the fall in cosine from the same picture to one with no likeness.
    """
    closeness = np.exp(20 / unit * (features @ features.T - 1)) @ weights
    return relevant(-np.log(closeness + 1e-9), features, count, margin=1.0)


def _best(among: NDArray[np.bool_], relevance: Floats, distance: Floats) -> int:
    value = RELEVANCE_WEIGHT * relevance + (1 - RELEVANCE_WEIGHT) * distance
    return int(np.where(among, value, -np.inf).argmax())


def _distance(features: Floats, reference: int) -> Floats:
    """L2, on the same 0 to 1 scale as relevance."""
    distance = np.linalg.norm(features - features[reference], axis=1)
    return distance / max(float(distance.max()), 1e-9)


def _rescaled(values: Floats) -> Floats:
    return (values - values.min()) / max(float(np.ptp(values)), 1e-9)
