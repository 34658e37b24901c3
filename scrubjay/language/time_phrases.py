"""The English phrases by which a question names a time."""

import re
from collections.abc import Callable
from functools import cache, partial

from scrubjay.language import times
from scrubjay.language.cues import AUXILIARY, QUOTED, SAID, SAYING, VIDEO, cue
from scrubjay.plan import When
from scrubjay.question import Relation

Match = re.Match[str]

_CLAUSE_END = r"(?=\s*(?:[,?.!]|$)|\s+(?:what|who|which|where|how|is|was|does|did)\b)"
_JUST = r"(?:(?:right|just|immediately|directly|straight|shortly) )?"
_SCENE = r"(?:scene|shot|clip|segment|slide|one|picture|thing)"
_WHILE = r"(?:when|while|as|during|at the (?:moment|point|time)(?: when| that| where)?)"
_WHAT_IS = r"^(?:what|which \w+) (?:does|did|is|was)"

_THE_PRESENT = cue(
    "this|that|now|it",
    rf"(?:the|this) (?:current |present )?{_SCENE}",
    "(?:the|this) (?:last |latest )?(?:cut|change)",
    r"what (?:is (?:on|showing)|we (?:see|are seeing))[\w ]*",
)
_WORDS = cue(SAYING, "the (?:words?|phrase|line|sentence)", "subtitles?|captions?")
_AROUND_WORDS = cue(
    r"^\s*(?:of|that|about|the (?:words?|phrase|line|sentence))",
    r"(?:is|are|was|were|gets?)(?: being)?\s*$",
)
_AROUND_THING = cue(
    "^(?:(?:we|you|i) (?:see|saw|have seen)|seeing|showing)",
    rf"^the (?:{_SCENE}|part|footage|view) (?:of|with|showing|where|in which|that shows)",
    rf"(?:is shown|was shown|appears?|appeared|{_SCENE})(?: on screen)?$",
    f"in {VIDEO}$",
)


def split_time(question: str, *, live: bool, wall: bool) -> tuple[When, str]:
    """The time that a question names, and the question without it."""
    named, rest = times.split_time(question, live=live, wall=wall)
    if named.kind in ("clock", "wall"):
        return named, rest
    text = times.split_time(question, live=False, wall=False)[1]
    for pattern, build in _rules():
        if match := pattern.search(text):
            when = build(match)
            if live or when.anchor or when.kind not in ("before", "after", "during"):
                return when, _tidy(f"{text[: match.start()]} {text[match.end() :]}")
    return named, rest


@cache
def _rules() -> list[tuple[re.Pattern[str], Callable[[Match], When]]]:
    """The first that matches wins."""
    before, after, during = (partial(_relative, kind) for kind in ("before", "after", "during"))
    rules: dict[str, Callable[[Match], When]] = {
        _edge("start|beginning|outset|opening", "first|opening", "starts?|begins?|opens?"): (
            lambda _: When(kind="start")
        ),
        _edge("end|close", "last|final|closing", "ends?|finish(?:es)?|closes?"): (
            lambda _: When(kind="end")
        ),
        rf"\b(?:the )?(?:previous|preceding|prior) {_SCENE}\b()": before,
        rf"\b{_JUST}(?:beforehand|previously|before{_CLAUSE_END})\b()": before,
        rf"^{_JUST}(?:after|following|once) (.+?),": after,
        rf"^{_JUST}(?:before|prior to) (.+?),": before,
        rf"{_WHAT_IS} (.+?) (?:follow|come after|preceded by)\W*$": before,
        rf"{_WHAT_IS} (.+?) (?:precede|come before|{_JUST}followed by|give way to)\W*$": after,
        rf"^(.+?) (?:is|was) {_JUST}followed by (?=wh)": after,
        rf"\b{_JUST}(?:after|follows|followed|succeeds|(?<!the )following) (?!by\b)([^?]+)": after,
        rf"\b{_JUST}(?:before|precede[sd]|prior to|(?:leads?|led) (?:in|up )to) (?!by\b)([^?]+)": before,
        rf"^{_WHILE} (?!(?:{AUXILIARY}|will)\b)(.+?),": during,
        rf"(?<=\w) {_WHILE} ([^?]*\b(?:{SAYING}|words?|phrase|subtitles?)\b[^?]*)": during,
        r"(?<=\w) (?:when|while|during) ([^?]+)": during,
    }
    return [(re.compile(pattern, re.IGNORECASE), build) for pattern, build in rules.items()]


def _edge(noun: str, adjective: str, verb: str) -> str:
    return (
        rf"\b(?:at|in|near|towards?|around|by) the (?:very )?(?:{noun})(?: of {VIDEO}|{_CLAUSE_END})"
        rf"|\b(?:in )?the (?:very )?(?:{adjective}) (?:scene|shot|frame|slide|thing)\b"
        rf"(?! (?:of|with|where))|{VIDEO} (?:{verb})\b(?: with)?"
    )


def _relative(kind: Relation, match: Match) -> When:
    clause = match[1].strip()
    if not clause or _THE_PRESENT.fullmatch(clause):
        return When(kind=kind)
    if not _WORDS.search(clause):
        return When(kind=kind, anchor=_AROUND_THING.sub("", clause).strip())
    before, *after = SAID.split(clause, maxsplit=1)
    words = _AROUND_WORDS.sub("", "".join(after).strip() or before).strip()
    quoted = QUOTED.search(clause)
    return When(kind=kind, anchor=quoted[1] if quoted else words, said=True)


def _tidy(text: str) -> str:
    return re.sub(r" (?=[?,.])", "", " ".join(text.split())).lstrip(", ")
