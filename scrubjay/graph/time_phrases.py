"""The English phrases by which a question names a time."""

import re
from collections.abc import Callable

from scrubjay.clock import parse_time
from scrubjay.errors import InputError
from scrubjay.plan import When

VIDEO = r"(?:the|this|that) (?:whole |entire )?(?:video|clip|film|movie|recording|footage|stream|talk|lecture|reel|episode|meeting)"
SAYING = r"(?:say|says|said|saying|mention(?:s|ed|ing)?|spoken|speaks? (?:of|about)|spoke (?:of|about)|talk(?:s|ed|ing)? about|discuss(?:es|ed|ing)?|announc(?:es|ed|ing)|explain(?:s|ed|ing)?|brings? up|brought up|refer(?:s|red|ring)? to|hears?|heard|utter(?:s|ed)|tells? us|comes? up|(?:remark|comment|line|sentence|joke|announcement)s? (?:about|on))"

_UNIT = r"\d+(?:\.\d+)?[ -]?(?:h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)\b"
_LENGTH = rf"{_UNIT}(?:(?:,| and)? ?{_UNIT}){{0,2}}"
_STAMP = r"(?<![\d:.$])\d{1,3}:[0-5]\d(?::[0-5]\d)?(?:\.\d+)?(?![\d:]| ?[ap]\.?m\b)"
_POINT = rf"(?:{_STAMP}|{_LENGTH})"
_AT = r"\b(?:at|around|about|near|by)(?: (?:about|around|roughly))?(?: the)?(?: time(?:stamp)?)? "
_HOUR = r"(?:\d{1,2}(?::[0-5]\d){1,2}(?: ?[ap]\.?m\.?)?|\d{1,2} ?[ap]\.?m\.?|noon|midnight)"
_DAY = r"(?:yesterday(?: morning| afternoon| evening)?|today|tonight|last night|this (?:morning|afternoon|evening)|(?:on |last )(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:on )?\d{4}-\d\d-\d\d)"
_HOURS = rf"(?:(?:between|from) {_HOUR} ?(?:and|to|-) ?{_HOUR}|(?:at|around|about|since) {_HOUR})"
_CLAUSE_END = r"(?=\s*(?:[,?.!]|$)|\s+(?:what|who|which|where|how|is|was|does|did)\b)"
_NEAR = r"(?:(?:right|just|immediately|directly|straight|shortly) )?"
_SCENE = r"(?:scene|shot|clip|segment|slide|one|picture|thing)"
_PRESENT = rf"(?:this|that|now|it|(?:the|this) (?:last |latest )?(?:cut|change)|(?:the|this) (?:current |present )?{_SCENE}|what is (?:on|showing)[\w ]*|what we (?:see|are seeing)[\w ]*)"
_SMALL = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10, "fifteen": 15, "twenty": 20, "thirty": 30, "few": 4, "a few": 4}  # fmt: skip
_SPELLED = re.compile(rf"\b({'|'.join(sorted(_SMALL, key=len, reverse=True))})(?=[ -](?:seconds?|minutes?|hours?)\b)", re.I)  # fmt: skip

Rule = tuple[str, Callable[[re.Match[str]], When]]


def _seconds(text: str) -> float:
    return parse_time(re.sub(r",| and|-", " ", text))


def _clock(start: str, end: str | None = None, *, from_end: bool = False) -> When:
    start_s, end_s = sorted((_seconds(start), _seconds(end or start)))
    return When(kind="clock", start_s=start_s, end_s=end_s, from_end=from_end)


def _relative(kind: str, anchor: str) -> When:
    if re.fullmatch(_PRESENT, anchor.strip(), re.IGNORECASE):
        return When.model_validate({"kind": kind})
    said = re.search(
        rf"\b{SAYING}\b|\bthe (?:words?|phrase|line|sentence)\b", anchor, re.IGNORECASE
    )
    if said or re.search(r"\b(?:subtitles?|captions?)\b", anchor, re.IGNORECASE):
        return When.model_validate({"kind": kind, "anchor": _words_said(anchor), "said": True})
    return When.model_validate({"kind": kind, "anchor": _thing_seen(anchor)})


def _words_said(clause: str) -> str:
    if quoted := re.search(r"""(?<!\w)["“'‘](.+)["”'’](?!\w)""", clause):
        return quoted[1]
    before, *after = re.split(rf"\b{SAYING}\b", clause, maxsplit=1, flags=re.IGNORECASE)
    words = after[0] if after and after[0].strip() else before
    filler = r"^\s*(?:of|that|about|the (?:words?|phrase|line|sentence))\b|\b(?:is|are|was|were|gets?)( being)?\s*$"
    return re.sub(filler, "", words, flags=re.IGNORECASE).strip()


def _thing_seen(clause: str) -> str:
    framing = rf"^(?:(?:we|you|i) (?:see|saw|have seen)|seeing|showing|the (?:{_SCENE}|part|footage|view) (?:of|with|showing|where|in which|that shows))\s+|\s+(?:is shown|was shown|appears?|appeared|{_SCENE})(?: on screen)?$|\s+in {VIDEO}$"
    return re.sub(framing, "", clause.strip(), flags=re.IGNORECASE)


_WALL: list[Rule] = [
    (rf"\b(?:{_HOURS}(?: {_DAY})?|{_DAY}(?:,? {_HOURS})?)(?!\w)", lambda m: When(kind="wall", anchor=m[0])),
]  # fmt: skip
_RULES: list[Rule] = [
    (rf"(?:\b(?:between|from) )({_POINT}) ?(?:and|to|until|-|–) ?({_POINT})", lambda m: _clock(m[1], m[2])),
    (rf"(?:\b(?:at|in|during) )?({_STAMP}) ?(?:to|-|–) ?({_STAMP})", lambda m: _clock(m[1], m[2])),
    (rf"\b(?:in|during|within|over) the (?:first|opening) ({_LENGTH}|minute|hour)", lambda m: _clock("0", m[1] if m[1][0].isdigit() else f"1 {m[1]}")),
    (rf"\b(?:in|during|within|over) the (?:last|final|past|closing) ({_LENGTH}|minute|hour)", lambda m: _clock("0", m[1] if m[1][0].isdigit() else f"1 {m[1]}", from_end=True)),
    (rf"({_LENGTH}) (?:ago|earlier|before the end|from the end)\b", lambda m: _clock(m[1], from_end=True)),
    (rf"\b{_NEAR}(before|after) ({_STAMP})", lambda m: When(kind="clock", start_s=max(0.0, _seconds(m[2]) + (0 if m[1].lower() == "after" else -10)), end_s=_seconds(m[2]) + (10 if m[1].lower() == "after" else 0))),
    (rf"(?:{_AT})?({_STAMP})(?: mark)?", lambda m: _clock(m[1])),
    (rf"(?:{_AT})?({_LENGTH})(?: mark\b| into {VIDEO}| in{_CLAUSE_END})", lambda m: _clock(m[1])),
    (rf"\bat(?: about| around)? ({_LENGTH})", lambda m: _clock(m[1])),
    (rf"{_AT}(minute|second) (\d+)\b", lambda m: _clock(f"{m[2]} {m[1]}")),
    (rf"\b(?:at|in|near|towards?|around) the (?:very )?(?:start|beginning|outset|opening)(?: of {VIDEO}|{_CLAUSE_END})|\b(?:in )?the (?:very )?(?:first|opening) (?:scene|shot|frame|slide|thing)\b(?! (?:of|with|where))|{VIDEO} (?:starts?|begins?|opens?)(?: with)?", lambda m: When(kind="start")),
    (rf"\b(?:at|in|near|towards?|around|by) the (?:very )?(?:end|close)(?: of {VIDEO}|{_CLAUSE_END})|\b(?:in )?the (?:very )?(?:last|final|closing) (?:scene|shot|frame|slide|thing)\b(?! (?:of|with|where))|{VIDEO} (?:ends?|finish(?:es)?|closes?)(?: with)?", lambda m: When(kind="end")),
    (rf"\b(?:the )?(?:previous|preceding|prior) {_SCENE}\b|\b{_NEAR}(?:beforehand|previously)\b|\b{_NEAR}before{_CLAUSE_END}", lambda m: When(kind="before")),
    (rf"^{_NEAR}(?:after|following|once) (.+?),", lambda m: _relative("after", m[1])),
    (rf"^{_NEAR}(?:before|prior to) (.+?),", lambda m: _relative("before", m[1])),
    (r"^(?:what|which \w+) (?:does|did|is|was) (.+?) (?:follow|come after|preceded by)\W*$", lambda m: _relative("before", m[1])),
    (r"^(?:what|which \w+) (?:does|did|is|was) (.+?) (?:precede|come before|(?:immediately )?followed by|give way to)\W*$", lambda m: _relative("after", m[1])),
    (r"^(.+?) (?:is|was) (?:immediately )?followed by (?=wh)", lambda m: _relative("after", m[1])),
    (rf"\b{_NEAR}(?:after|follows|followed|succeeds|(?<!the )following) (?!by\b)([^?]+)", lambda m: _relative("after", m[1])),
    (rf"\b{_NEAR}(?:before|precedes|preceded|prior to|leads? (?:in|up )to|led (?:in|up )to) (?!by\b)([^?]+)", lambda m: _relative("before", m[1])),
    (r"^(?:when|while|as|during|at the (?:moment|point|time)(?: when| that| where)?) (?!(?:is|was|are|were|does|do|did|will|has|have|can)\b)(.+?),", lambda m: _relative("during", m[1])),
    (rf"(?<=\w) (?:when|while|as|during|at the (?:moment|point|time)(?: when| that| where)?) ([^?]*\b(?:{SAYING}|words?|phrase|subtitles?)\b[^?]*)", lambda m: _relative("during", m[1])),
    (r"(?<=\w) (?:when|while|during) ([^?]+)", lambda m: _relative("during", m[1])),
]  # fmt: skip
_NOW = re.compile(
    r"\b(?:(?:right |just )?now|at (?:the|this) (?:very )?(?:moment|instant|point|second)|currently"
    r"|at present|presently|as we speak|this (?:very )?(?:second|instant)|current"
    r"|(?:a moment|moments) ago|just(?= (?:say|said|happen|do|did|walk|c[ao]me|ask|mention)))\b",
    re.IGNORECASE,
)
_SO_FAR = re.compile(r"\b(?:so far|(?:up )?(?:until|till|to|by) now|thus far)\b", re.IGNORECASE)


def split_time(question: str, *, live: bool, wall: bool) -> tuple[When, str]:
    """The time that a question names, and the question without it.

    With `wall`, "at 15:10" is a time of day. "Now" names a time only when `live`.
    """
    text = _SO_FAR.sub("", _SPELLED.sub(lambda m: str(_SMALL[m[1].lower()]), question))
    for pattern, build in _WALL * wall + _RULES:
        if match := re.search(pattern, text, re.IGNORECASE):
            try:
                when = build(match)
            except InputError:
                continue
            if live or when.anchor or when.kind not in ("before", "after", "during"):
                return when, _tidy(f"{text[: match.start()]} {text[match.end() :]}")
    if live and _NOW.search(text):
        return When(kind="now"), _tidy(_NOW.sub(" ", text))
    return When(), _tidy(_SO_FAR.sub("", question))


def _tidy(text: str) -> str:
    return re.sub(r" (?=[?,.])", "", " ".join(text.split())).lstrip(", ")
