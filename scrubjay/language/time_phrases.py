"""The English phrases by which a question names a time."""

import re
from collections.abc import Callable
from functools import cache, partial

from scrubjay.clock import parse_time
from scrubjay.errors import InputError
from scrubjay.language.cues import AUXILIARY, QUOTED, SAID, SAYING, VIDEO, cue
from scrubjay.language.options import number
from scrubjay.plan import When
from scrubjay.question import Relation

BESIDE_S = 10.0  # "just after 1:30"

Match = re.Match[str]

_UNIT = r"\d+(?:\.\d+)?[ -]?(?:h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)\b"
_LENGTH = rf"{_UNIT}(?:(?:,| and)? ?{_UNIT}){{0,2}}"
_STAMP = r"(?<![\d:.$])\d{1,3}:[0-5]\d(?::[0-5]\d)?(?:\.\d+)?(?![\d:]| ?[ap]\.?m\b)"
_POINT = rf"(?:{_STAMP}|{_LENGTH})"
_AT = r"\b(?:at|around|about|near|by)(?: (?:about|around|roughly))?(?: the)?(?: time(?:stamp)?)? "
_HOUR = r"(?:\d{1,2}(?::[0-5]\d){1,2}(?: ?[ap]\.?m\.?)?|\d{1,2} ?[ap]\.?m\.?|noon|midnight)"
_HOURS = rf"(?:(?:between|from) {_HOUR} ?(?:and|to|-) ?{_HOUR}|(?:at|around|about|since) {_HOUR})"
_DAY = (
    r"(?:yesterday(?: morning| afternoon| evening)?|today|tonight|last night"
    r"|this (?:morning|afternoon|evening)|(?:on |last )(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|(?:on )?\d{4}-\d\d-\d\d)"
)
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
_NOW = cue(
    "(?:right |just )?now|currently|current|at present|presently|as we speak",
    "at (?:the|this) (?:very )?(?:moment|instant|point|second)|this (?:very )?(?:second|instant)",
    "(?:a moment|moments) ago",
    "just(?= (?:say|said|happen|do|did|walk|c[ao]me|ask|mention))",
)
_SO_FAR = cue("so far|thus far|(?:up )?(?:until|till|to|by) now")
_SPELLED = re.compile(r"\b(a few|[a-z]+)(?=[ -](?:seconds?|minutes?|hours?)\b)", re.IGNORECASE)
_AMOUNTS = {"a": 1, "an": 1, "few": 4, "a few": 4, "thirty": 30, "forty": 40, "ninety": 90}


def split_time(question: str, *, live: bool, wall: bool) -> tuple[When, str]:
    """The time that a question names, and the question without it.

    With `wall`, "at 15:10" is a time of day. "Now" names a time only when `live`.
    """
    question = _tidy(_SO_FAR.sub("", question))
    text = _SPELLED.sub(lambda m: str(_AMOUNTS.get(m[1].lower()) or number(m[1]) or m[1]), question)
    for pattern, build in _rules()[0 if wall else 1 :]:
        if match := pattern.search(text):
            try:
                when = build(match)
            except InputError:
                continue
            if live or when.anchor or when.kind not in ("before", "after", "during"):
                return when, _tidy(f"{text[: match.start()]} {text[match.end() :]}")
    if live and _NOW.search(text):
        return When(kind="now"), _tidy(_NOW.sub(" ", text))
    return When(), question


@cache
def _rules() -> list[tuple[re.Pattern[str], Callable[[Match], When]]]:
    """The first that matches wins."""
    before, after, during = (partial(_relative, kind) for kind in ("before", "after", "during"))
    from_end = partial(_clock, from_end=True)
    rules: dict[str, Callable[[Match], When]] = {
        rf"\b(?:{_HOURS}(?: {_DAY})?|{_DAY}(?:,? {_HOURS})?)(?!\w)": _wall,
        rf"\b(?:between|from) ({_POINT}) ?(?:and|to|until|-|–) ?({_POINT})": _clock,
        rf"(?:\b(?:at|in|during) )?({_STAMP}) ?(?:to|-|–) ?({_STAMP})": _clock,
        _stretch("first|opening"): _clock,
        _stretch("last|final|past|closing"): from_end,
        rf"({_LENGTH}) (?:ago|earlier|before the end|from the end)\b": from_end,
        rf"\b{_JUST}(before|after) ({_STAMP})": _beside_stamp,
        rf"(?:{_AT})?({_STAMP})(?: mark)?": _clock,
        rf"(?:{_AT})?({_LENGTH})(?: mark\b| into {VIDEO}| in{_CLAUSE_END})": _clock,
        rf"\bat(?: about| around)? ({_LENGTH})": _clock,
        rf"{_AT}(minute|second) (\d+)\b": _numbered,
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


def _stretch(which: str) -> str:
    """As in "in the first two minutes". The empty group is its other end, zero."""
    return rf"\b(?:in|during|within|over) the (?:{which}) ()({_LENGTH}|minute|hour)"


def _edge(noun: str, adjective: str, verb: str) -> str:
    return (
        rf"\b(?:at|in|near|towards?|around|by) the (?:very )?(?:{noun})(?: of {VIDEO}|{_CLAUSE_END})"
        rf"|\b(?:in )?the (?:very )?(?:{adjective}) (?:scene|shot|frame|slide|thing)\b"
        rf"(?! (?:of|with|where))|{VIDEO} (?:{verb})\b(?: with)?"
    )


def _seconds(text: str) -> float:
    amount = f"1 {text}" if text[:1].isalpha() else text or "0"
    return parse_time(re.sub(r",| and|-", " ", amount))


def _clock(match: Match, *, from_end: bool = False) -> When:
    times_s = [_seconds(group) for group in match.groups()]
    return When(kind="clock", start_s=min(times_s), end_s=max(times_s), from_end=from_end)


def _numbered(match: Match) -> When:
    time_s = _seconds(f"{match[2]} {match[1]}")
    return When(kind="clock", start_s=time_s, end_s=time_s)


def _beside_stamp(match: Match) -> When:
    start_s = _seconds(match[2]) - BESIDE_S * (match[1].lower() == "before")
    return When(kind="clock", start_s=max(start_s, 0), end_s=start_s + BESIDE_S)


def _wall(match: Match) -> When:
    return When(kind="wall", anchor=match[0])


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
