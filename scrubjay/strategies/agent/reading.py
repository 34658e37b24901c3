"""Reading the leading model's reply: the actions that it takes, or its answer's claims."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from string import ascii_uppercase as LETTERS
from typing import Any, NamedTuple

from scrubjay.evidence import Step
from scrubjay.models.replies import label_in
from scrubjay.models.roles import Called
from scrubjay.text import printable, terms

MAX_CALLS = 4  # in one round
MAX_RANGE = 50

_NUMBERS = r"\d{1,4}(?:\s*(?:[,;–-]|and)\s*E?\d{1,4})*"
_MARK = re.compile(rf"(?:\s*[\[(【]E{_NUMBERS}[\])】],?)+")
_BARE_MARK = re.compile(rf"(?:(?<![\w`=])\s*|\s+)(?:\[{_NUMBERS}\])+(?!`)")  # but not `row[3]`
_DECLINES = re.compile(
    r'^\W*(?:[A-Z]\W+)?(?:NOT[ _]FOUND|(?i:not found)(?! \w))[\s*".:,;–—-]*|\bNOT FOUND\W*$'
)
# A weak model copies lines of its prompt, whose numbers back no claim of its own.
_ECHO = re.compile(
    r"(?im)^\W*answer\W*?:\**"
    r"|(?:^Evidence[^\n\[]*)?\[E\d+\] (?:video \d+, )?\d[\d :.to-]+, \w+: .*$"
)
_LETTER = re.compile(r"^\W*[A-Z](?:[.):]\W*|\s*$)")


class Sentence(NamedTuple):
    text: str  # with the space before it
    places: list[int]  # among the findings


class Written(NamedTuple):
    sentences: list[Sentence]
    declines: bool
    option: int | None

    @property
    def text(self) -> str:
        return "".join(sentence.text for sentence in self.sentences).strip()

    @property
    def places(self) -> list[int]:
        return list(dict.fromkeys(place for s in self.sentences for place in s.places))


def steps_in(reply: Called) -> list[Step]:
    """Its native calls, or else the actions that it wrote as JSON."""
    calls, thought = list(reply.calls), reply.text
    if not calls and (found := list(_actions_in(reply.text))):
        calls = [call for _, call in found]
        thought = re.sub(r"```\w*|<tool_call>", "", reply.text[: found[0][0]])
    steps = [Step(action=printable(name)[:64], arguments=_as_dict(given)) for name, given in calls]
    steps = [step for i, step in enumerate(steps) if step not in steps[:i]][:MAX_CALLS]
    if steps:
        steps[0].thought = thought.strip()
    return steps


def written_in(reply: str, options: Sequence[str], shown: Collection[int]) -> Written:
    """A number that names nothing which the model was shown is dropped."""
    reply = _ECHO.sub("", printable(reply)).strip()
    text, declines = _DECLINES.subn("", reply)
    mark, sentences, start = _MARK if _MARK.search(text) else _BARE_MARK, list[Sentence](), 0
    option = _option(mark.sub("", _DECLINES.sub(_letter_of, reply)), options) if options else None
    text = _LETTER.sub("", text) if option is not None else text
    for found in mark.finditer(text):
        stop = re.match(r"[.!?。,;:]*", text[found.end() :])
        closing = "," * found[0].endswith(",") + (stop[0] if stop else "")
        places = [place for place in _places(found[0]) if place in shown]
        if terms(words := text[start : found.start()]) or not sentences:
            sentences.append(Sentence(words + closing, places))
        else:
            sentences[-1].places.extend(places)
        start = found.end() + (stop.end() if stop else 0)
    if terms(text[start:]):
        sentences.append(Sentence(text[start:], []))
    return Written(sentences, bool(declines), option)


def _letter_of(declining: re.Match[str]) -> str:
    """Of "B. NOT FOUND", the part that names an option."""
    return re.sub(r"(?is)not[ _]found.*", "", declining[0])


def _option(text: str, options: Sequence[str]) -> int | None:
    words = f" {' '.join(terms(text))} "
    named = [i for i, option in enumerate(options) if f" {' '.join(terms(option))} " in words]
    is_only_that = len(named) == 1 and terms(options[named[0]]) == terms(text)
    if not is_only_that and (letter := label_in(text, LETTERS[: len(options)])) is not None:
        return letter
    return named[0] if len(named) == 1 else None


def _places(mark: str) -> Iterator[int]:
    for first, last in re.findall(r"(\d+)(?:\s*[–-]\s*E?(\d+))?", mark):
        yield from range(int(first) - 1, min(int(last or first), int(first) + MAX_RANGE))


def _actions_in(text: str) -> Iterator[tuple[int, tuple[str, Any]]]:
    """Each with where it starts. Models write one under several names, and some flatten it."""
    decoder, end = json.JSONDecoder(), 0
    for opening in re.finditer(r'\{\s*"', text):
        with suppress(ValueError, RecursionError):
            if opening.start() >= end:
                value, end = decoder.raw_decode(text, opening.start())
                given = value.get("arguments", value.get("parameters"))
                name = value.pop("action", None) or (given is not None and value.get("name"))
                if isinstance(name, str):
                    yield opening.start(), (name, value if given is None else given)


def _as_dict(arguments: Any) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    return arguments if isinstance(arguments, dict) else {"unreadable": str(arguments)[:200]}
