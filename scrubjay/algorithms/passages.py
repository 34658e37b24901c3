"""Passages as runs of sentences, and how well each matches a query's words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]
Ints = NDArray[np.intp]

PASSAGE_WORDS = 60  # about 25 seconds of speech
BREAK_S = 8.0  # no passage spans a longer silence
K1, B = 1.2, 0.75  # BM25's usual saturation and length normalisation
BEHIND, AHEAD = 3.0, 6.0  # in passages: a topic is named before it is discussed
REACH = 20


class Passages(NamedTuple):
    """Each is the sentences from its start up to its end. They overlap by about half."""

    starts: Ints
    ends: Ints

    @classmethod
    def cut(cls, lengths: Ints, pauses_s: Doubles) -> "Passages":
        """By each sentence's count of words, and the silence before it."""
        before = np.concatenate([[0], np.cumsum(lengths)])
        breaks = np.append(np.flatnonzero(pauses_s > BREAK_S), len(lengths))
        starts, ends, start = [], [], 0
        while start < len(lengths):
            limit = int(breaks[np.searchsorted(breaks, start, "right")])
            end = min(int(np.searchsorted(before, before[start] + 0.85 * PASSAGE_WORDS)), limit)
            starts.append(start)
            ends.append(end)
            middle = int(np.searchsorted(before, before[start] + 0.42 * PASSAGE_WORDS))
            start = end if end == limit else min(max(middle, start + 1), end)
        return cls(np.array(starts, np.intp), np.array(ends, np.intp))

    def sums(self, values: NDArray[np.generic]) -> Doubles:
        """Of a value, or a row of values, for each sentence."""
        totals = np.cumsum(np.insert(values, 0, 0, axis=0), axis=0, dtype=np.float64)
        return totals[self.ends] - totals[self.starts]

    def maxima(self, values: NDArray[np.floating]) -> Doubles:
        return np.array([values[start:end].max() for start, end in zip(*self, strict=True)])

    def apart(self, order: Ints) -> list[int]:
        """Those of `order` that share no sentence with one before them."""
        kept: list[int] = []
        for i in order.tolist():
            if all(self.ends[i] <= self.starts[k] or self.starts[i] >= self.ends[k] for k in kept):
                kept.append(i)
        return kept


def bm25(counts: Doubles, lengths: Doubles) -> Doubles:
    """One word's score in each passage, from how often each has it."""
    having = np.count_nonzero(counts)
    rarity = np.log(1 + (len(counts) - having + 0.5) / (having + 0.5))
    return rarity * counts * (K1 + 1) / (counts + K1 * (1 - B + B * lengths / lengths.mean()))


def standardised(values: NDArray[np.floating]) -> Doubles:
    return np.asarray((values - values.mean()) / (values.std() + 1e-9), np.float64)


def surroundings(scores: Doubles) -> Doubles:
    """The mean score near each passage, which is high inside a long stretch on the topic."""
    offsets = np.arange(-REACH, REACH + 1)
    kernel = np.exp(-np.abs(offsets) / np.where(offsets >= 0, AHEAD, BEHIND))
    return np.convolve(np.pad(scores, REACH), kernel / kernel.sum(), "valid")
