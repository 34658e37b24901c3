"""Confidence intervals that allow for questions on one scene or video being alike."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from scrubjay.evals.suite import Question

RESAMPLES = 2000
Z = 1.96
MANY_VIDEOS = 20


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    size: int


def clusters(questions: Sequence[Question]) -> dict[str, Hashable]:
    """By video if there are many. Otherwise questions whose evidence overlaps go together."""
    if len({question.videos[0] for question in questions}) >= MANY_VIDEOS:
        return {question.id: question.videos[0] for question in questions}
    found: dict[str, Hashable] = {q.id: q.question for q in questions if not q.spans}
    scene: tuple[str, float] = ("", 0.0)
    end_s = 0.0
    for question in sorted(
        (q for q in questions if q.spans), key=lambda q: (q.videos[0], q.spans[0])
    ):
        video, span = question.videos[0], question.spans[0]
        if video != scene[0] or span[0] >= end_s:
            scene, end_s = (video, span[0]), span[1]
        end_s = max(end_s, span[1])
        found[question.id] = scene
    return found


def bootstrap(values: Sequence[float], cluster_of: Sequence[Hashable]) -> Estimate:
    """The mean, with a 95% interval from resampling whole clusters."""
    numbers = {cluster: i for i, cluster in enumerate(sorted(set(cluster_of), key=repr))}
    members = [numbers[cluster] for cluster in cluster_of]
    sums, sizes = np.bincount(members, values), np.bincount(members)
    draws = np.random.default_rng(0).integers(len(numbers), size=(RESAMPLES, len(numbers)))
    low, high = np.percentile(sums[draws].sum(1) / sizes[draws].sum(1), [2.5, 97.5])
    return Estimate(float(np.mean(values)), float(low), float(high), len(values))


def proportion(values: Sequence[float], cluster_of: Sequence[Hashable]) -> Estimate:
    """Never narrower than Wilson's interval: a bootstrap of all-right answers has no width."""
    p, low, high, n = bootstrap(values, cluster_of)
    centre = (p + Z**2 / (2 * n)) / (1 + Z**2 / n)
    reach = Z * (p * (1 - p) / n + Z**2 / (4 * n**2)) ** 0.5 / (1 + Z**2 / n)
    return Estimate(p, max(0.0, min(low, centre - reach)), min(1.0, max(high, centre + reach)), n)
