"""Which of the things that come and go a question is about, and what it asks of them."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise

from scrubjay.index.text_search import stem
from scrubjay.language.nouns import singular
from scrubjay.language.options import number
from scrubjay.language.restating import without_context
from scrubjay.plan import Operation
from scrubjay.text import STOPWORDS, terms
from scrubjay.tools.sightings.kinds import ANIMALS, COLOURS, PEOPLE, VEHICLES, WILDLIFE

_CARS = frozenset({"car", "truck"})  # a detector takes many a large car for a truck
# By the labels that each covers. A word after a colon is a sort that only its crop can tell.
_NOUNS = {
    PEOPLE: "person anyone anybody someone somebody nobody everyone who visitor guest customer "
    "pedestrian walker intruder man:man guy:man woman:woman lady:woman child:child kid:child "
    "boy:child girl:child",
    _CARS: "car van:van suv:suv pickup:pickup truck:truck lorry:truck",
    _CARS | {"bus"}: "bus:bus coach:bus",
    VEHICLES: "vehicle traffic",
    frozenset({"bicycle"}): "bike cyclist",
    frozenset({"motorcycle"}): "motorbike motorcyclist scooter",
    ANIMALS | WILDLIFE: "animal pet",
    **{
        frozenset({label}): label
        for label in (VEHICLES | ANIMALS | WILDLIFE) - _CARS - {"bus", "bicycle", "motorcycle"}
    },
}
_KINDS = {
    word.partition(":")[0]: (labels, word.partition(":")[2])
    for labels, words in _NOUNS.items()
    for word in [*words.split(), *(labels if len(labels) == 1 else ())]
}
_SHADES = {"gray": "grey", "silver": "grey"} | {colour: colour for colour in COLOURS}
GARMENTS = {"wearing", "clothes", "shirt", "top", "jacket", "coat", "sweater", "dress"}
_PLACES = ("first 1st", "second 2nd", "third 3rd", "fourth 4th", "fifth 5th", "sixth 6th")
_ORDINALS = {word: i for i, words in enumerate(_PLACES) for word in words.split()}
_ORDINALS |= dict.fromkeys(("last", "final", "latest"), -1)
_SENSES = {
    "comes": "come came arrive enter appear show turn visit",
    "passes": "pass past by go goes went gone drive drove walk cross through move",
    "leaves": "leave left exit depart disappear",
    "stays": "stay long longest spend spent",
    "stops": "stop park wait pull linger queue",
    "together": "once together simultaneously same most busiest",
    "runs": "run ran running sprint rush",
    "quiet": "quiet empty",
    "happens": "happen activity anything",
    "way": "way direction heading",
    "colour": "colour color",
    "": "see seen view frame picture camera video clip footage room street road outside inside "
    "shot screen scene "
    "here time total altogether different ever now currently right number ones around present "
    "today yet still exactly roughly whats away near next",
}
_PLACE_CROSSED = re.compile(
    r"(?i)\b(through|across|past|along|down|cross\w*) (?:the|this|my|our) \w+"
)
_SENSE_OF = {stem(word): sense for sense, words in _SENSES.items() for word in words.split()}
_WORDS = [*_KINDS, *" ".join(_SENSES.values()).split()]


@dataclass(frozen=True)
class Movers:
    labels: frozenset[str]  # empty for any
    noun: str
    sort: str  # such as "woman" or "van"
    colour: str
    ordinal: int | None  # an index
    amount: int | None  # as in "two people"
    senses: frozenset[str]  # keys of `_SENSES`
    rest: tuple[str, ...]  # the words that are none of these
    qualifier: str  # one of those, if it stands before the noun: "delivery" of "delivery van"


def movers_in(text: str, subject: str = "") -> Movers:
    """Of the sentences that ask, unless only their context names what moves.

    `subject` is what the parser took the question to be about. Words before it, such as "count"
    or "tell me", say nothing of the thing.
    """
    own = _movers_in(without_context(text), subject)
    return own if own.labels else _movers_in(text, subject)


def _movers_in(text: str, subject: str) -> Movers:
    words = [_respelled(word) for word in terms(text)]
    nouns = [i for i, word in enumerate(words) if _noun(word) in _KINDS]
    named = [i for i in nouns if words[i] != "who"] or [i for i in nouns if i == 0]
    labels = _KINDS[_noun(words[named[0]])][0] if named else frozenset()
    own = [i for i in nouns if _KINDS[_noun(words[i])][0] & labels]
    sorts = [sort for i in own if (sort := _KINDS[_noun(words[i])][1])]
    amounts = [
        n for i in own if i and (n := number(words[i - 1])) and words[i - 1] not in _ORDINALS
    ]
    about = set(map(_respelled, terms(subject)))
    rest = [
        word
        for i, word in enumerate(words)
        if i not in own and stem(word) not in _SENSE_OF and number(word) is None
        if not (subject and named) or i > named[0] or word in about
        if word not in STOPWORDS and word not in _SHADES and word not in _ORDINALS
    ]
    # Of "the man with a red suitcase", the colour is the suitcase's.
    carried = [w for w, thing in pairwise(words) if w in _SHADES and thing in set(rest) - GARMENTS]
    rest = [word for word in words if word in rest or word in carried]
    before = words[named[0] - 1] if named and named[0] else ""
    return Movers(
        labels=labels,
        noun=_noun(words[named[0]]) if named else "",
        sort=next(iter(sorts), ""),
        colour=next((_SHADES[word] for word in words if word in _SHADES.keys() - carried), ""),
        ordinal=next(
            (
                _ORDINALS[word]
                for word, after in pairwise([*words, ""])
                if word in _ORDINALS and after != "time"
            ),
            None,
        ),
        amount=int(amounts[0]) if amounts else None,
        senses=frozenset(filter(None, (_SENSE_OF.get(stem(word)) for word in words))),
        rest=tuple(word for word in rest if word != before),
        qualifier=before if before in rest else "",
    )


def without_place(text: str) -> str:
    """What a thing goes across or past is the place that the camera watches, whatever its name."""
    return _PLACE_CROSSED.sub(r"\1", text)


def needs_sightings(text: str, operation: Operation) -> bool:
    """What one person in plain view wears or does can be seen without following anyone."""
    movers = movers_in(text)
    if not movers.labels:
        is_one = "one" in terms(text) and (movers.colour or movers.ordinal is not None)
        is_open = movers.senses & {"quiet", "happens", "together"} and not movers.rest
        return bool(is_one or is_open)
    is_in_view = movers.noun in ("person", "man", "woman", "who", "dog", "cat")
    is_timed = operation in ("count", "when", "duration") or movers.ordinal is not None
    is_asked_for = {"any", "there", "people"} & set(terms(text))
    return bool(not is_in_view or is_timed or is_asked_for or movers.senses - {"colour"})


def _respelled(word: str) -> str:
    """As one of the words above, if it lacks or adds a single letter."""
    close = get_close_matches(word, _WORDS, 1, 0.9) if len(word) > 4 else []
    return close[0] if close and stem(word) not in _SENSE_OF and _noun(word) not in _KINDS else word


def _noun(word: str) -> str:
    return word if word in _KINDS else {"buses": "bus"}.get(word) or singular(word)
