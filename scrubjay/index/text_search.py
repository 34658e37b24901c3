"""Matching a query's words against many texts: for one video, a library and Chroma's results."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import snowballstemmer
from numpy.typing import NDArray

from scrubjay.text import rarity


@lru_cache(maxsize=100_000)
def stem(term: str) -> str:
    """Porter's, for English words. A code or a word in another script is its own stem."""
    is_word = term.isascii() and term.isalpha() and len(term) > 2
    return snowballstemmer.stemmer("porter").stemWord(term) if is_word else term


class Texts:
    """Each text is given as its terms, joined by spaces."""

    def __init__(self, texts: Sequence[str]) -> None:
        # One string for them all, which a pattern crosses faster than it would many.
        self._joined = "".join(f" {terms}\n" for terms in texts)
        self._ends = np.cumsum([len(terms) + 2 for terms in texts], dtype=int)

    def __len__(self) -> int:
        return len(self._ends)

    def having(self, word: str) -> NDArray[np.bool_]:
        """Which texts have a term, in any inflection."""
        wanted = stem(word)
        start = wanted[: max(len(wanted) - 1, 2)]  # stemming changes at most a stem's last letter
        found = re.finditer(rf" ({re.escape(start)}\S*)", self._joined)
        places = [match.start() for match in found if stem(match[1]) == wanted]
        has = np.zeros(len(self), bool)
        has[np.searchsorted(self._ends, places, "right")] = True
        return has


def overlap(words: Sequence[str], parts: Sequence[Texts]) -> NDArray[np.float64]:
    """For each text of all the parts, the share of the words that it has. Rare words count more."""
    count = sum(map(len, parts))
    shares, total = np.zeros(count), 1e-9
    for word in words:
        has = np.concatenate([part.having(word) for part in parts])
        shares += (weight := rarity(int(has.sum()), count)) * has
        total += weight
    return shares / total
