"""The words and phrases that could be items of a list, found by their form alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, get_args

from scrubjay.evidence import Evidence
from scrubjay.index.text_search import stem
from scrubjay.text import terms
from scrubjay.tools.chapters.keyphrases import SMALL_TALK, Key, phrases

# The most telling first. A labelled word comes just before the kind's own noun, as in "Korn shell".
Form = Literal["typed", "code", "number", "labelled", "series", "name", "noun", "word"]

TYPING_S = 15.0  # within which a word on screen may still grow
_WORD = r"[^\W_](?:[\w'.-]*[^\W_])?"
_NAME = re.compile(r"(?<![\w'.-])[A-ZÀ-Þ][\w-]+(?: [A-ZÀ-Þ][\w-]+){0,3}")
_CODE = re.compile(r"(?<![\w.-])(?=[\w-]*\d)(?=[\w-]*[A-Z])[\w-]{3,}")
_NUMBER = re.compile(r"(?<![\w.:/-])[$£€]?\d+(?:[.,:]\d+)*(?:%|st|nd|rd|th)?(?![\w/-])")
_TYPED = re.compile(r"(?:^|[:~\]\s])[$#>] ([a-z][\w-]+)\b")  # after a terminal's prompt
_PAIR = rf"(?:{_WORD} )??{_WORD}"
_SERIES = re.compile(rf"{_WORD}(?:, ?{_PAIR})+,? (?:and|or|etc)\b(?: {_WORD})?")
_BETWEEN = re.compile(r",? (?:and|or|etc)\b ?|, ?")


@dataclass(eq=False)
class Candidate:
    text: str
    forms: set[Form] = field(default_factory=set)
    lines: list[int] = field(default_factory=list)  # where it was found
    beside: set[Key] = field(default_factory=set)  # the members of any series that it is in

    @property
    def key(self) -> Key:
        return key_of(self.text)

    @property
    def form(self) -> Form:
        """The most telling of its forms."""
        return next(form for form in get_args(Form) if form in self.forms)


def key_of(text: str) -> Key:
    return tuple(map(stem, terms(text)))


def candidates(lines: Sequence[Evidence], noun: str) -> list[Candidate]:
    """`noun` is the stem of the word that names the kind."""
    found: dict[Key, Candidate] = {}
    for number, line in enumerate(lines):
        for text, form, beside in _in_line(line, noun):
            words = text.split()
            while words and form != "typed" and _is_small_talk(words[0]):
                words.pop(0)
            while words[1:] and _is_small_talk(words[-1]):
                words.pop()
            key = key_of(text := " ".join(words))
            is_a_name = form == "name" and len(key) > 1 and line.track != "text"
            if key and (noun not in key or is_a_name):
                candidate = found.setdefault(key, Candidate(text))
                if form == "typed" or (form == "name" and candidate.forms <= {"word"}):
                    candidate.text = text
                candidate.forms.add(form)
                candidate.lines.append(number)
                candidate.beside.update(map(key_of, beside))
    for own in found.values():
        if sum(own.text in lines[number].context for number in own.lines) < len(own.lines) / 2:
            own.forms = own.forms - {"name"} or {"word"}  # it is mostly written without a capital
    typed = [candidate for candidate in found.values() if "typed" in candidate.forms]
    return [own for own in found.values() if not _is_half_typed(own, typed, lines)]


def _in_line(line: Evidence, noun: str) -> Iterator[tuple[str, Form, list[str]]]:
    text = line.context
    yield from ((code, "code", []) for code in _CODE.findall(text))
    yield from ((number, "number", []) for number in _NUMBER.findall(text))
    yield from ((word, "typed", []) for word in _TYPED.findall(text) if line.track == "text")
    for name in _NAME.finditer(text):
        opens = not re.search(r"[\w,] ?$", text[: name.start()])
        if len(name[0]) > 2 or name[0].isupper():
            yield name[0], "word" if opens and " " not in name[0] else "name", []
    for series in _SERIES.findall(text):
        members = [member for member in _BETWEEN.split(series) if member]
        yield from ((member, "series", members) for member in members)
    for before, word in pairwise(re.findall(rf"{_WORD}|\S", text)):
        if stem(word.casefold()) == noun:
            yield before, "labelled", []
    for phrase in phrases([text]).values():
        if phrase.as_noun or (" " not in phrase.text and len(phrase.text) > 2):
            yield phrase.text, "noun" if phrase.as_noun else "word", []


def _is_small_talk(word: str) -> bool:
    is_a_letter = len(word) == 1 and word.isupper() and word not in "AI"
    return not is_a_letter and SMALL_TALK.issuperset(terms(word))


def _is_half_typed(own: Candidate, typed: Sequence[Candidate], lines: Sequence[Evidence]) -> bool:
    """Whether it is never said, and is the start of a word that is one letter longer or typed next."""
    if "typed" not in own.forms or any(lines[number].track != "text" for number in own.lines):
        return False
    return any(
        other.text[:-1] == own.text or 0 < lines[later].start_s - lines[number].start_s < TYPING_S
        for other in typed
        if other is not own and other.text.startswith(own.text)
        for later in other.lines
        for number in own.lines
    )
