"""A subtitle's words apart from its markup, and who says them."""

import html
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from scrubjay.text import printable

# Only the tags that players know are markup, so that "x<y and y>z" and "{a, b}" stay text.
_TAG = re.compile(
    r"</?(?:[ibusc]|em|strong|ruby)(?:\.[^\s<>]+)?>|</(?:v|font|span|lang)>|<v>|<lang [\w-]+>"
    r"|<(?:font|span)(?:\s+[\w-]+\s*=[^<>]*)?>|<rt>[^<>]*</rt>|<\d[\d:]+\.\d+>|\{y:[ibu]\}"
    r"|\{\\(?:an?\d|[ibus][01]|pos\(|move\(|fade?\(|\d?c&|f[ns]|fr[xyz]|bord|shad|k[fo]?\d)[^{}]*\}",
    re.IGNORECASE,
)
_BREAK = re.compile(r"<br ?/?>|(?<=[,.!?] )\\N|(?<=\w[,.!?])\\N")
_VOICE = re.compile(r"(?<!\w)<v(?:\.[^\s<>]*)?\s+([^<>]+)>")
_ENTITY = re.compile(r"&#?\w+;")
_ASS = re.compile(r"(?P<path>\b[A-Za-z]:\\(?!N)[^\s{]+)|\\(?P<escape>[Nnh{}])|\{[^{}]*\}")
_ESCAPES = {"N": "\n", "n": "\n", "h": " ", "{": "{", "}": "}"}
_DRAWING = re.compile(r"\{[^{}]*\\p[1-9]")

_LABEL = re.compile(
    r"(?:- ?|>> ?)?(?:\[(?P<boxed>[^\[\]:]{1,60})\]:|(?P<name>[^\W\d_][^:：!?\"]{0,59}?)(?:: |:$|：))"
    r"\s*|\((?P<alone>[^()]{1,60})\)$"
)
_HEADING = re.compile(
    r"(note|style|region|warning|caution|important|tip|hint|example|step|chapter|part|section|"
    r"question|answer|rule|error|update|reminder|agenda|summary|first|second|third|next|today|"
    r"remember|problem|solution|source|title|topic|item)( \w{1,5})?",
    re.IGNORECASE,
)
_PARTICLES = frozenset({"al", "bin", "da", "de", "del", "den", "der", "di", "la", "van", "von"})
MAX_NAME_WORDS = 6


class Line(NamedTuple):
    speaker: str
    text: str


def tagged_lines(text: str, speaker: str = "") -> list[Line]:
    """Of a cue in SRT or WebVTT."""
    first, *named = _VOICE.split(_TAG.sub("", _BREAK.sub("\n", text)))
    turns = [(speaker, first), *zip(named[::2], named[1::2], strict=True)]
    return [
        Line(_plain(name), words)
        for name, turn in turns
        for line in turn.split("\n")
        if (words := _plain(line))
    ]


def ass_lines(text: str, speaker: str) -> list[Line]:
    """Of an event in ASS, where braces hold styling and comments."""
    if _DRAWING.search(text):
        return []
    plain = _ASS.sub(lambda found: found["path"] or _ESCAPES.get(found["escape"], ""), text)
    return tagged_lines(plain.replace("\\\u2060", "\\"), speaker)  # FFmpeg's escaped backslash


def with_speakers(cues: Sequence[list[Line]]) -> list[list[Line]]:
    """Takes "Name: " off the lines. Whether it is a name is judged from the whole file."""
    labels = [[_label(line) for line in lines] for lines in cues]
    counts = Counter(name for cue in labels for name, _ in cue if name)
    share = sum(bool(cue[0][0]) for cue in labels) / max(len(cues), 1)
    throughout = share >= 0.8 and len(cues) > 1
    # Some tools name a speaker only where the turn changes. Films name one now and then.
    opening = next((cue[0][0] for cue in labels[:3] if cue[0][0]), "")
    several = sum(map(_is_name, counts)) > 1 and share >= 0.05
    turns = several and _is_name(opening) and not opening.isupper()
    carries = turns or share >= 0.8 or opening.lower().startswith("speaker")
    named, speaker = [], ""
    for lines, found in zip(cues, labels, strict=True):
        speaker, own = speaker if carries else "", []
        for line, (name, rest) in zip(lines, found, strict=True):
            credible = carries or counts[name] > 1 or name.isupper()
            opens = throughout and line is lines[0]
            if name and (opens or (credible and _is_name(name))):
                speaker, line = name, Line(name, rest)
            elif line.text.startswith(("- ", ">>")):  # marks another speaker
                speaker = ""
            if line.text:
                own.append(Line(line.speaker or speaker, line.text))
        named.append(own)
    return named


def _label(line: Line) -> tuple[str, str]:
    found = None if line.speaker else _LABEL.match(line.text)
    name = (found["boxed"] or found["name"] or found["alone"]).strip() if found else ""
    if not found or len(name.split()) > MAX_NAME_WORDS or _HEADING.fullmatch(name):
        return "", line.text
    # Google Meet writes "(Ada Byron)" above the words; "(LAUGHS)" and "(Music)" are sounds.
    if found["alone"] and not (name.istitle() and " " in name):
        return "", line.text
    return name, line.text[found.end() :]


def _is_name(label: str) -> bool:
    words = label.partition("(")[0].split()
    return bool(words) and all(not word[0].islower() or word in _PARTICLES for word in words)


def _plain(text: str) -> str:
    return " ".join(printable(_ENTITY.sub(lambda found: html.unescape(found[0]), text)).split())
