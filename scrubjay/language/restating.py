"""A parsed question in another form: as a statement, or as the questions that it is made of."""

import re

from scrubjay.language.nouns import bare
from scrubjay.models.parse import Parse, Word
from scrubjay.text import keywords, terms

_ASIDE = ("context", "joint")
_AUXILIARY = re.compile(r"(?i)is|are|was|were|do|does|did|ha[sd]|have|can|will|(c|w|sh)ould")
_AFFIRMED = {"won't": "will", "can't": "can", "do": "", "don't": ""}  # "isn't it?" asks if it is


def is_polar(parse: Parse) -> bool:
    """Whether it has the word order of "is the pool heated?", and offers no alternatives."""
    words = terms(_text(parse, _first_question(parse)))
    is_request = "you" in words[:2]
    return bool(words and _AUXILIARY.fullmatch(words[0])) and not is_request and "or" not in words


def without_context(text: str) -> str:
    """The sentences that ask, unless they name nothing without the others."""
    asking = " ".join(s for s in re.split(r"(?<=[.!?])\s+", text) if s.endswith("?"))
    return asking if keywords(asking) else text


def statement_of(parse: Parse) -> str:
    """Of "is the pool heated?", "the pool is heated". Other word orders are left as they are."""
    words = _first_question(parse)
    if not words:
        return parse.phrase()
    opens = _AUXILIARY.fullmatch(_text(parse, words[:1]))
    at = 0 if opens else next((i for i, w in enumerate(words) if "auxiliary" in w.tags), None)
    if at is None or at + 1 == len(words):
        return _text(parse, words)
    auxiliary, rest = _text(parse, [words[at]]).lower(), words[at + 1 :]
    least = 1 if bare(_text(parse, rest[:2])) == _text(parse, rest[:2]).lower() else 2  # "a list"
    others = (i for i, word in enumerate(rest) if i >= least and "actor" not in word.tags)
    length = next(others, len(rest))
    pieces = [_text(parse, words[:at]), _text(parse, rest[:length])]
    pieces.append(_AFFIRMED.get(auxiliary, auxiliary.removesuffix("n't")))
    return " ".join(filter(None, [*pieces, _text(parse, rest[length:])]))


def parts_of(parse: Parse) -> list[str]:
    """Both halves of a two-part question, each standing alone. Empty if it has one part."""
    first = parse.phrase(without=(*_ASIDE, "second"))
    runs = parse.runs("second", without=_ASIDE)
    if not (first and runs and parse.runs("joint")):
        return []
    words = [word for run in runs for word in run]
    if not (second := _text(parse, words)):
        return []
    if referring := next((word for word in words if "reference" in word.tags), None):
        # "What did it cost, and why did it rise?" leaves nothing to put in its place.
        leans = bool(parse.runs("reference", without=("second",)))
        subject = "" if leans else parse.first("subject", without=("second",))
        referent = parse.first("topic", without=("second",)) or subject
        second = replaced(parse, words, referring, referent) if referent else second
    elif not any("subject" in word.tags for word in words):  # "…and why?"
        second = f"{second} {clause_of(parse)}"
    return [f"{first}?", f"{second}?"]


def replaced(parse: Parse, words: list[Word], referring: Word, referent: str) -> str:
    """The words' text, with the referent in place of the reference that starts at one of them."""
    at = words.index(referring)
    end = next((i for i in range(at, len(words)) if "reference" not in words[i].tags), len(words))
    before = parse.text[words[0].start : referring.start]
    after = parse.text[words[end - 1].end : words[-1].end]
    owner = "'s" if "owner" in referring.tags else ""
    return f"{before}{referent}{owner}{after}".strip(" ?")


def clause_of(parse: Parse) -> str:
    """A question less its question word: "does the tour start", of "where does the tour start"."""
    words = _first_question(parse)
    if is_polar(parse):  # which has no such word
        return _text(parse, words)
    at = next((i for i, word in enumerate(words) if "subject" in word.tags), 0)
    return _text(parse, words[max(at - 1, min(at, 1)) :])


def _first_question(parse: Parse) -> list[Word]:
    runs = parse.runs(without=(*_ASIDE, "second"))
    return [word for run in runs if terms(_text(parse, run)) for word in run]


def _text(parse: Parse, words: list[Word]) -> str:
    return parse.text[words[0].start : words[-1].end].strip(" ,.?¿!？") if words else ""
