"""The forms of an English noun phrase."""

import re
from itertools import takewhile

from scrubjay.text import STOPWORDS

_NO_THINGS = frozenset(
    "video clip picture frame scene screen start beginning end middle left right top bottom "  # noqa: SIM905
    "background foreground colour color time moment camera first last same".split()
)
_DETERMINER = re.compile(r"^(?:the|an?|any|some|his|her|their|its|['’]s) ", re.IGNORECASE)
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


def counted(count: int, noun: str) -> str:
    plural = "people" if noun == "person" else noun + "e" * noun.endswith(("s", "x")) + "s"
    return f"{count} {noun if count == 1 else plural}"


def things_named(question: str) -> list[str]:
    """What a question takes to be there: the words after each "the", "my" or "his"."""
    phrases = re.findall(r"\b(?:the|my|his|her|their)((?: [\w-]+)+)", question.lower())
    things = []
    for phrase in (part for whole in phrases for part in re.split(" (?:the|my|his|her) ", whole)):
        words = list(takewhile(lambda word: word not in STOPWORDS, phrase.split()))
        if len(words) > 1 and words[-1].endswith(("ing", "ed")):
            words.pop()
        if words and words[-1] not in _NO_THINGS:
            things.append(" ".join(words))
    return things
