"""Matching a query's words against many texts: for one video, a library and Chroma's results."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property, lru_cache

import numpy as np
import snowballstemmer
from numpy.typing import NDArray

from scrubjay.text import keywords, rarity

MIN_RESPELLED, SAME_SPELLING = 6, 0.85  # letters, and difflib's ratio
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_GROUPED = re.compile(r"(?<=\d) (?=\d{3}\b)")


@lru_cache(maxsize=100_000)
def stem(term: str) -> str:
    """Porter's, for English words. A code or a word in another script is its own stem."""
    is_word = term.isascii() and term.isalpha() and len(term) > 2
    return snowballstemmer.stemmer("porter").stemWord(term) if is_word else term


def in_digits(text: str) -> str:
    """With English numbers as digits, and no commas in them. A lone "one" is seldom a number."""
    from text_to_num import alpha2digit

    return _THOUSANDS.sub("", alpha2digit(text, "en", threshold=2))


def query_words(query: str) -> list[str]:
    return keywords(in_digits(query))


class Texts:
    """Each text is given as its terms, joined by spaces."""

    def __init__(self, texts: Sequence[str]) -> None:
        # One string for them all, which a pattern crosses faster than it would many.
        self._joined = "".join(f" {terms}\n" for terms in texts)
        self._ends = np.cumsum([len(terms) + 2 for terms in texts], dtype=int)

    def __len__(self) -> int:
        return len(self._ends)

    def having(self, word: str) -> NDArray[np.bool_]:
        """Which texts have a term, in any inflection. A number may be in words or in digits."""
        has = self._having(word)
        return has | self._numerals._having(word) if word[0].isdigit() else has

    def respelled(self, word: str) -> str:
        """The word, or if no text has it, a term that is one slip of the hand or the ear away."""
        if len(word) < MIN_RESPELLED or not word.isalpha() or self._having(word).any():
            return word
        alike = set(re.findall(rf" ({word[0]}\S{{{len(word) - 2},{len(word)}}})\s", self._joined))
        return next(iter(get_close_matches(word, sorted(alike), 1, SAME_SPELLING)), word)

    def _having(self, word: str) -> NDArray[np.bool_]:
        wanted = stem(word)
        start = wanted[: max(len(wanted) - 1, 2)]  # stemming changes at most a stem's last letter
        found = re.finditer(rf" ({re.escape(start)}\S*)", self._joined)
        places = [match.start() for match in found if stem(match[1]) == wanted]
        has = np.zeros(len(self), bool)
        has[np.searchsorted(self._ends, places, "right")] = True
        return has

    @cached_property
    def _numerals(self) -> "Texts":
        """The same texts with their numbers in digits. As terms, 15,000 is "15 000"."""
        texts = in_digits(self._joined.replace("\n", ".\n")).split("\n")[:-1]
        return Texts([_GROUPED.sub("", text.replace(".", " ")) for text in texts])


def overlap(words: Sequence[str], parts: Sequence[Texts]) -> NDArray[np.float64]:
    """For each text of all the parts, the share of the words that it has. Rare words count more."""
    count = sum(map(len, parts))
    shares, total = np.zeros(count), 1e-9
    for word in words:
        has = np.concatenate([part.having(word) for part in parts])
        shares += (weight := rarity(int(has.sum()), count)) * has
        total += weight
    return shares / total
