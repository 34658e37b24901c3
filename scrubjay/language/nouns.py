"""The forms of an English noun phrase."""

import re

_DETERMINER = re.compile(r"^(?:the|an?|some|his|her|their|its|['’]s) ", re.IGNORECASE)
_SINGULAR = {
    "people": "person", "men": "man", "children": "child", "ies": "y", "(?<=[hxs])es": "",
    "(?<!s)s": "",
}  # fmt: skip


def bare(phrase: str) -> str:
    """As a detector is asked for it."""
    return _DETERMINER.sub("", phrase).lower()


def definite(phrase: str) -> str:
    """Of "A van", "the van". A name is left as it is."""
    return _DETERMINER.sub("the ", phrase)


def singular(phrase: str) -> str:
    for ending, one in _SINGULAR.items():
        if re.search(f"{ending}$", phrase):
            return re.sub(f"{ending}$", one, phrase)
    return phrase
