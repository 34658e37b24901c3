"""What the question parser makes of a text: labels for the whole, and tags for its words."""

import re
from dataclasses import dataclass
from itertools import groupby
from typing import Protocol

from scrubjay.text import UNSPACED

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# The first of each is what a question has if nothing in it says otherwise.
LABELS = {
    "kind": (
        "fact", "explain", "yes_no", "who", "topic", "summary", "list", "count", "occurrences",
        "individuals", "when", "duration", "order", "absent", "present", "narrate", "unusual",
        "which_video", "language",
    ),
    "source": ("either", "seen", "words"),
    "look": ("best", "first", "last", "motion"),
    "time": ("any", "start", "end", "before", "after", "during"),
    "anchor": ("shown", "said"),
    "tense": ("timeless", "past", "ongoing"),
    "wanted": ("detail", "thing", "place", "side"),
    "link": ("alone", "swap", "again", "more", "here"),  # to the turn before
}  # fmt: skip
TAGS = (
    "subject",  # what is to be found
    "topic",  # the one thing that the question is about
    "person",
    "speaker",
    "time",  # a phrase that places the question in the video
    "anchor",  # the event or the words in that phrase
    "item",  # one of the things to put in order
    "object",  # to detect
    "landmark",  # what the object is placed against
    "place",
    "action",
    "context",  # no part of the question itself
    "joint",  # between two questions
    "second",  # the second question
    "reference",  # a word that stands for something named earlier
    "owner",  # a reference that is possessive
    "auxiliary",  # that a yes-or-no question puts first
    "actor",  # which a statement puts before the auxiliary
)
MAX_WORDS = 96  # the last ones, as a long question mostly starts with its context

_LETTERS = rf"(?:(?![{UNSPACED}])[\w\u0300-\u036f\u0900-\u0dff])+"
_WORD = re.compile(rf"['’]s\b|{_LETTERS}(?:(?:[-.:/]|['’](?!s\b)){_LETTERS})*|\S")


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each word or mark starts and ends."""
    return [match.span() for match in _WORD.finditer(text)][-MAX_WORDS:]


@dataclass(frozen=True)
class Word:
    start: int
    end: int
    tags: frozenset[str]


@dataclass(frozen=True)
class Parse:
    text: str
    words: tuple[Word, ...]
    chances: dict[str, dict[str, float]]  # of each value of each label

    def label(self, name: str, least: float = 0.0) -> str:
        """The likeliest value, or the default one if its chance is under `least`."""
        chances = self.chances[name]
        best = max(chances, key=lambda value: chances[value])
        return best if chances[best] >= least else LABELS[name][0]

    def runs(self, tag: str = "", *, without: tuple[str, ...] = ()) -> list[list[Word]]:
        """The stretches of words that have a tag, and none of some others."""

        def fits(word: Word) -> bool:
            return (not tag or tag in word.tags) and word.tags.isdisjoint(without)

        return [list(run) for kept, run in groupby(self.words, fits) if kept]

    def phrases(self, tag: str = "", *, without: tuple[str, ...] = ()) -> list[str]:
        runs = self.runs(tag, without=without)
        phrases = (self.text[run[0].start : run[-1].end].strip(" ?¿!;:？。") for run in runs)
        return [phrase for phrase in phrases if any(map(str.isalnum, phrase))]

    def phrase(self, tag: str = "", *, without: tuple[str, ...] = ()) -> str:
        """All such stretches as one text."""
        return " ".join(self.phrases(tag, without=without)).strip(" ,.")

    def first(self, tag: str, *, without: tuple[str, ...] = ()) -> str:
        return next(iter(self.phrases(tag, without=without)), "").strip(" ,.")


class Parser(Protocol):
    def parse(self, text: str) -> Parse: ...
