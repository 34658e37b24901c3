"""Finding the time that an English question names: a position, a time of day, or the present.

dateparser and parsedatetime give instants, not periods, and both read "200 m" and "may" as times.
"""

import re

from scrubjay.language.wall_clock import AMOUNT, DAY, HOUR, MONTH, WEEKDAY, amount
from scrubjay.plan import When

BESIDE_S = 10.0  # "just after 1:30"
THE_END_S = 1e9  # of "after 1:30"; JSON has no infinity

_SECONDS = {"h": 3600, "m": 60, "s": 1}
_VIDEO = r"(?:the|this) (?:video|clip|film|movie|recording|footage|stream|talk|lecture|meeting)"
# A lone "m" is metres, and "1990s" is a decade.
_UNIT = r"hours?|hrs?|minutes?|mins?|seconds?|secs?|(?<!\d{4})[hs]|(?<=h\d\d)m|m(?= ?\d\d?s\b)"
_PART = rf"({AMOUNT})[ -]?({_UNIT})(?![a-z/])( and a half)?"
_ONE = re.sub(r"\((?!\?)", "(?:", _PART)
_LENGTH = rf"(?<![\w.:]){_ONE}(?:(?:,| and)? ?{_ONE}){{0,2}}"
_STAMP = r"(?<![\d:.$])\d{1,3}(?::[0-5]\d){1,2}(?:\.\d+)?(?!:?\d| ?[ap]\.?m\b| (?:ratio|scale))"
_POINT = rf"(?:{_STAMP}|{_LENGTH}|\b(?:minute|second) {AMOUNT}\b)(?! (?:per|an?|each|of|long)\b)"
_AT = r"\b(?:at|around|about|near|by)(?: about| around| roughly)?(?: the)?(?: time(?:stamp)?)? "
_TO = r" ?(?:and|to|until|till|through|-|–) ?"
_IN = r"\b(?:(?:in|during|within|over|for|of) )?the"
_JUST = r"(?P<just>(?:right|just|immediately|directly|straight|shortly) )?"
_STRETCH = rf"(?P<b>{_LENGTH}|(?:half )?hour|minute)\b(?: of {_VIDEO})?"
_FROM = r"\b(?:between|from) "
_POSITIONS = (  # the first that matches wins; "end" marks one that counts back from the end
    rf"{_FROM}(?:the )?(?P<a>{_POINT}|the (?:start|beginning)){_TO}(?P<b>{_POINT})",
    rf"{_FROM}(?P<unit>minutes? )?(?P<a>{AMOUNT}){_TO}(?P<b>(?(unit){AMOUNT}\b|{_POINT}))",
    rf"(?:\b(?:at|in|during) )?(?P<a>{_STAMP}) ?(?:to|-|–) ?(?P<b>{_STAMP})",
    rf"{_IN} (?:first|opening|(?P<end>last|final|past|closing)) {_STRETCH}",
    rf"\b(?:since|from) (?P<b>{_LENGTH}) (?P<end>ago)\b",
    rf"(?:{_AT})?(?P<at>{_LENGTH}) (?P<end>ago|earlier|before the end|from the end)\b",
    rf"\b{_JUST}(?P<side>before|after|since|from|until|up to) (?P<at>{_STAMP}|minute {AMOUNT}\b"
    rf"|the {_POINT} mark)(?: onwards?| on(?=\W*$)| to the end)?",
    rf"(?:{_AT}|\bthe )?(?P<at>{_POINT})(?: (?:mark|point)\b| into {_VIDEO}| in(?=\W*$|,| wh))",
    rf"(?:{_AT})?(?<!the )(?P<at>{_STAMP})",
    rf"(?:\bat(?: about| around)? |(?:{_AT}|\bin )(?=minute|second \d))(?P<at>{_POINT})",
)
_NOW = (
    r"\b(?:(?:right |just )?now|currently|current|at present|presently|as we speak"
    r"|at (?:the|this) (?:very )?(?:moment|instant|point|second)|this (?:very )?(?:second|instant)"
    r"|(?:a moment|moments) ago|just(?= (?:say|said|happen|do|did|walk|c[ao]me|ask|mention)))\b"
)
_POINTING = rf"\b(?!{_VIDEO})(?:this|these|here)\b(?! (?:all )?about\b)"
_SO_FAR = r"\b(?:so far|thus far|(?:up )?(?:until|till|to|by) now)\b"

_LEAD = (
    r"(?:(?:and|but) )?(?:(?:just|right|shortly) )?"
    r"(?:before|after|since|until|till|up to|by|from|at|around)(?: about| around)?"
)
_BARE, _ANY_DAY = rf"(?:{HOUR}|\d\d?\b(?![:.]\d))", rf"(?:{DAY}|{WEEKDAY})"
_MOMENT = rf"(?:{_ANY_DAY},? (?:at )?{HOUR}|{HOUR},? {_ANY_DAY}|{HOUR}|{_ANY_DAY})"
_TIME_OF_DAY = (
    rf"(?<![\w:])(?:(?:between|from) (?:{_MOMENT}|{_BARE}){_TO}{_MOMENT}|{HOUR} ?(?:to|-|–) ?{HOUR}"
    rf"|(?:(?:between|from) {_BARE}{_TO}|{_LEAD} ){_BARE} {DAY}"
    rf"|{DAY},? (?:(?:between|from) {_BARE}{_TO}|{_LEAD} ){_BARE}(?=\W*$|,)"
    rf"|{_LEAD} {_MOMENT}|about {HOUR}|{HOUR} {DAY}|{DAY}(?: {HOUR})?)(?![\w'’])"
)
_UNREAD = (
    rf"half ?way (?:through|into)|the (?:middle|\w+ (?:half|third)) of {_VIDEO}|at \d+:[6-9]\d"
)
_UNREAD_ON_A_CAMERA = (
    r"(?:at|before|after|since|until|around|during) (?:dawn|dusk|dark|sunrise|sunset|lunch\w*"
    rf"|breakfast|dinner\w*|christmas|easter|\d+(?=\W*$)|{MONTH})|\w+ \w+ ago|the other (?:day|night)"
    r"|(?:last|this|next) (?:year|summer|winter|spring|autumn)|\d\d?/\d\d?(?:/\d+)?|fortnight"
    rf"|on the \d+(?:st|nd|rd|th)(?=\W*$)|in {MONTH}|tomorrow|yesterday|weekends?|{WEEKDAY}|{HOUR}"
)


def split_time(question: str, *, live: bool, wall: bool, near: bool = False) -> tuple[When, str]:
    """The time that a question names, and the question without it.

    With `wall`, "at 15:10" is a time of day. "Now" names a time only when `live`. With `near`,
    "after 1:30" is the next few seconds, and not all the rest.
    """
    text = _without(_SO_FAR, " ".join(question.split()))
    if wall and (phrases := re.findall(_TIME_OF_DAY, text, re.IGNORECASE)):
        return When(kind="wall", anchor=" ".join(phrases)), _without(_TIME_OF_DAY, text)
    for pattern in _POSITIONS:
        if match := re.search(pattern, text, re.IGNORECASE):
            start_s, end_s = sorted(_edges(match.groupdict(), near=near))
            from_end = bool(match.groupdict().get("end"))
            when = When(kind="clock", start_s=start_s, end_s=end_s, from_end=from_end)
            return when, _without(re.escape(match[0]), text)
    if live and re.search(_NOW, text, re.IGNORECASE):
        return When(kind="now"), _without(_NOW, text)
    return When(), text


def unread_time(question: str, *, wall: bool) -> str | None:
    """A phrase that looks like a time, and that `split_time` leaves in the question."""
    rest = split_time(question, live=True, wall=wall)[1]
    pattern = f"{_UNREAD}|{_UNREAD_ON_A_CAMERA}" if wall else _UNREAD
    found = re.search(rf"\b(?:{pattern})(?!\w)", rest, re.IGNORECASE)
    return found[0] if found else None


def _edges(found: dict[str, str | None], *, near: bool) -> tuple[float, float]:
    if not (point := found.get("at")):
        first, last = found.get("a") or "0", found["b"] or ""
        first = "0" if first.lower().startswith("the ") else first
        units = re.search(_PART, last, re.IGNORECASE)  # "between 2 and 3 minutes"
        unit = units[2] if units else "minutes"
        return _seconds(first, unit), _seconds(last, unit)
    time_s, side = _seconds(point), (found.get("side") or "").lower()
    near = bool(found.get("just")) or (near and side in ("before", "after"))
    reach_s = 0.0 if not side else BESIDE_S if near else THE_END_S
    if side in ("before", "until", "up to"):
        return max(time_s - reach_s, 0.0), time_s
    return time_s, min(time_s + reach_s, max(time_s, THE_END_S))


def _seconds(text: str, unit: str = "minutes") -> float:
    text = text.lower().removeprefix("the ").removesuffix(" mark")
    text = re.sub(r"^(minute|second) (.+)", r"\2 \1", text)
    if ":" in text:
        return sum(float(part) * 60.0**i for i, part in enumerate(reversed(text.split(":"))))
    text = re.sub(r"^(half )?(?=hour|minute)", r"\1a ", text)
    parts = re.findall(_PART, text) or re.findall(_PART, f"{text} {unit.lower()}")
    return sum((amount(count) + 0.5 * bool(half)) * _SECONDS[own[0]] for count, own, half in parts)


def _without(pattern: str, text: str) -> str:
    text = " ".join(re.sub(pattern, " ", text, flags=re.IGNORECASE).split())
    return re.sub(r",? (?=[?,.](?!\w))", "", text).lstrip(", ")


def about_the_present(question: str) -> str | None:
    """The question with its "now" spelled out, if it points at what a paused player shows."""
    when = split_time(question, live=True, wall=False)[0]
    points = when.kind == "any" and re.search(_POINTING, question, re.IGNORECASE)
    return question if when.kind == "now" else f"{question.rstrip(' ?')} now?" if points else None
