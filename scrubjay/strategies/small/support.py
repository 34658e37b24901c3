"""How far a passage names each option."""

from collections.abc import Sequence
from difflib import SequenceMatcher, get_close_matches

import numpy as np

from scrubjay.language.options import number
from scrubjay.records import Floats
from scrubjay.text import keywords, terms

MISSPELT = 0.7


def support_in(passage: str, options: Sequence[str]) -> Floats:
    """The share of what sets each option apart that the passage has, forgiving a misheard letter."""
    shared = set.intersection(*(set(terms(option)) for option in options))
    present = {_spelled(term) for term in terms(passage)}

    def found(term: str) -> float:
        if _spelled(term) in present:
            return 1.0
        close = term.isalpha() and len(term) > 3 and get_close_matches(term, present, 1, MISSPELT)
        return SequenceMatcher(None, term, close[0]).ratio() if close else 0.0

    def share(option: str) -> float:
        own = [term for term in keywords(option) or terms(option) if term not in shared]
        return float(np.mean([found(term) for term in own or terms(option)] or [0.0]))

    return np.array([share(option) for option in options], np.float32)


def _spelled(term: str) -> str:
    """Numbers in digits, so that "twelve" is "12"."""
    return term if (value := number(term)) is None else str(value)
