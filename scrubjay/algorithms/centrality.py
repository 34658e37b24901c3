"""Choosing the few texts that best stand for many."""

from collections.abc import Sequence

import numpy as np

from scrubjay.records import Floats

REDUNDANCY = 0.5


def central(meanings: Floats, worth: Sequence[float], count: int) -> list[int]:
    """The texts nearest to the mean and unlike each other, best first."""
    merit = meanings @ meanings.mean(axis=0) * np.array(worth)
    chosen: list[int] = []
    for _ in range(min(count, len(meanings))):
        repeated = (meanings @ meanings[chosen].T).max(axis=1, initial=0)
        scores = merit - REDUNDANCY * merit.max() * repeated**2
        scores[chosen] = -np.inf
        chosen.append(int(scores.argmax()))
    return chosen
