"""Choosing the few texts that best stand for many."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from scrubjay.records import Floats

REDUNDANCY = 0.5
LENGTH_POWER = 0.5  # below 1, so that a whole thought is not passed over for two scraps
SAME_GROUP = 0.5  # what each text chosen from a group leaves of the gain of its others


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


def covering(
    texts: Sequence[Sequence[str]],
    merits: Sequence[float],
    lengths: Sequence[int],
    groups: Sequence[int],
    budget: int,
    given: Sequence[int] = (),
) -> list[int]:
    """The texts that hold the most of the frequent words within a budget, spread over groups.

    This is the greedy algorithm for budgeted coverage of Lin and Bilmes (2010).
    """
    counts = Counter(word for words in texts for word in words)
    weights = {word: math.log(count + 0.5) for word, count in counts.items()}
    chosen = list(given)
    while True:
        covered = {word for i in chosen for word in texts[i]}
        drawn = Counter(groups[i] for i in chosen)
        room = budget - sum(lengths[i] for i in chosen)
        gains = {
            i: sum(weights[word] for word in new) * merits[i] * SAME_GROUP ** drawn[groups[i]]
            for i, words in enumerate(texts)
            if merits[i] > 0 and lengths[i] <= room
            if 2 * len(new := set(words) - covered) > len(words)
        }
        if not gains:
            return chosen
        chosen.append(max(gains, key=lambda i: gains[i] / max(lengths[i], 1) ** LENGTH_POWER))
