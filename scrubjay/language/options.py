"""Reading multiple-choice options: their letters, numbers, times and sequences."""

import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS

from scrubjay.text import terms

MAX_OPTIONS = len(LETTERS)

_THEN = re.compile(
    r"\s*(?:-+>|=>|→|>|[,;]?\s*\b(?:and then|then|followed by|and finally|finally|after that)\b,?|;)\s*",
    re.IGNORECASE,
)
_LISTED = re.compile(r"\s*(?:,\s*and\b|,|\band\b)\s*")
_FIRST = re.compile(r"^first(?:ly)?\b,?\s*", re.IGNORECASE)
_LABEL = re.compile(r"\((\w)\)|(?<![\w.])(\w)[.)]\s|([①-⑨])")
_NUMBERS = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty"
).split()
_NUMBER_WORDS = {word: i for i, word in enumerate(_NUMBERS)} | {
    "none": 0, "never": 0, "once": 1, "twice": 2, "thrice": 3,
}  # fmt: skip
_OPPOSITES = (
    ("left leftward leftwards", "right rightward rightwards"),
    (
        "top upper above up upward upwards",
        "bottom lower below beneath underneath down downward downwards",
    ),
    ("away further farther", "closer nearer towards toward"),
)
_DECLINING = re.compile(
    r"\b(unable to|cannot|can't|can not|impossible to) (be )?(answer|determin|tell|know)"
    r"|\bnot (mentioned|stated|shown|specified|enough information)\b|\bdoes not say\b",
    re.IGNORECASE,
)


def without_letters(options: Sequence[str]) -> list[str]:
    """Drops "A." or "(A)", but only when every option has its own letter."""
    marked = [
        re.fullmatch(rf"\s*\(?{letter}[.):]\s*(.+)", option, re.IGNORECASE | re.DOTALL)
        for letter, option in zip(LETTERS, options, strict=False)
    ]
    bare = [match[1] for match in marked if match] if all(marked) else options
    return [option.strip() for option in bare]


def number(text: str) -> int | None:
    """The first whole number, in digits or words."""
    numbers = (
        int(t) if t.isdecimal() and len(t) < 10 else _NUMBER_WORDS.get(t) for t in terms(text)
    )
    return next((n for n in numbers if n is not None), None)


def heading(text: str) -> tuple[int, int, int] | None:
    """Where a place or a direction points: right, down and nearer are each 1."""
    words = terms(
        re.sub(r"\bfrom (?:the )?\w+|\b(?:left|right|top|bottom)(?= to )", "", text, flags=re.I)
    )
    if len(words) > 8:
        return None
    x, y, z = (
        bool(set(words) & set(more.split())) - bool(set(words) & set(less.split()))
        for less, more in _OPPOSITES
    )
    z *= not (x or y)  # "towards the left" comes no nearer
    return (x, y, z) if x or y or z else None


def declining(options: Sequence[str]) -> int | None:
    """The option that says the video has no answer, if there is one."""
    return next((i for i, option in enumerate(options) if _DECLINING.search(option)), None)


def sequences(question: str, options: Sequence[str]) -> tuple[list[str], list[list[int]]] | None:
    """Where each option puts the same events in another order: the events, and each order."""
    if len(options) < 2:
        return None
    if labelled := _labelled(question):
        orders = [[c for c in "".join(terms(option)) if c in labelled] for option in options]
        if all(sorted(order) == sorted(labelled) for order in orders):
            labels = list(labelled)
            return list(labelled.values()), [[labels.index(c) for c in order] for order in orders]
    for separator in (_THEN, _LISTED):
        steps = [
            [step.strip(" .,").lower() for step in separator.split(_FIRST.sub("", option))]
            for option in options
        ]
        events = list(dict.fromkeys(step for option in steps for step in option))
        shared = all(len(option) == len(set(option)) == len(events) for option in steps)
        if shared and len(events) > 1 and all(events):
            return events, [[events.index(step) for step in option] for option in steps]
    return None


def listed(text: str) -> list[str]:
    """The items of "a, b and c", "a or b" or "(1) a (2) b"."""
    items = _labelled(text).values() or re.split(r"\s*(?:[,;]\s*(?:and|or)\b|[,;]|\bor\b)\s*", text)
    items = [item.strip(" .?") for item in items if item.strip(" .?")]
    if items and not re.search(r"\bor\b|, and\b", text):  # the last two are joined by a bare "and"
        items[-1:] = items[-1].split(" and ", 1)
    return items


def _labelled(text: str) -> dict[str, str]:
    marks = list(_LABEL.finditer(text))
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    events = {
        terms(mark[mark.lastindex or 0])[0]: text[mark.end() : end].strip(" \n;,.?")
        for mark, end in zip(marks, ends, strict=False)
        if terms(mark[mark.lastindex or 0])
    }
    return events if len(events) > 1 else {}
