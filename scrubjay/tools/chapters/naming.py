"""Titles that tell a video's chapters apart."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from scrubjay.evidence import Evidence
from scrubjay.tools.chapters.keyphrases import Key, phrases, telling
from scrubjay.tools.chapters.sentences import Speech, as_sentence

TITLE_CHARACTERS = 64
PHRASES, PHRASE_CHARACTERS = 3, 44


def titles(headings: Sequence[str], speeches: Sequence[Speech], leads: Sequence[str]) -> list[str]:
    """Each chapter's heading, unless an earlier one has it. Else its key phrases, or its lead."""
    speakers = {speaker for own in speeches for speaker in own.speakers}
    each = [
        phrases([s.context for s in own.sentences] if own.is_english else [], speakers)
        for own in speeches
    ]
    taken: set[Key] = set()
    made: list[str] = []
    for i, (heading, own, lead) in enumerate(zip(headings, each, leads, strict=True)):
        if heading and heading not in headings[:i]:
            made.append(as_title(heading))
            continue
        keys = telling(own, each[:i] + each[i + 1 :], PHRASES, taken)
        while len(", ".join(own[key].text for key in keys)) > PHRASE_CHARACTERS and keys[1:]:
            keys.pop()
        taken.update(keys[:1])
        made.append(as_title(", ".join(own[key].text for key in keys) or lead))
    return made


def as_title(text: str) -> str:
    title = as_sentence(text.strip()).rstrip(".") if text else ""
    if len(title) > TITLE_CHARACTERS:
        return textwrap.wrap(title, TITLE_CHARACTERS - 1)[0].rstrip(",;:") + "…"
    return title


def numbered(parts: Sequence[Evidence]) -> list[Evidence]:
    """A title that nothing could tell from an earlier one gets a number."""
    seen: Counter[str] = Counter()
    distinct = []
    for part in parts:
        seen[part.title] += 1
        is_repeat = part.title and seen[part.title] > 1
        distinct.append(part.but(title=f"{part.title} ({seen[part.title]})") if is_repeat else part)
    return distinct
