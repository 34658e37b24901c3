"""Packing voice into Whisper's windows, and cutting timed words into sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from scrubjay.records import Record, Span, Word
from scrubjay.text import UNSPACED

WINDOW_S = 29.5
PAUSE_S = 1.0  # ends a sentence that has no full stop
CLAUSE_AFTER_S = 12.0  # from here on a comma or a breath will do
LONGEST_S = 24.0
_END = re.compile(r"""([.!?…。！？؟।\]]|♪)["'”’»)]*$""")
_ABBREVIATION = re.compile(r"\b(Mr|Mrs|Ms|Dr|Prof|St|vs|e\.g|i\.e)\.$")
_PIECE = re.compile(rf"\s*(?:[{UNSPACED}][，。！？]?|[^\s{UNSPACED}]+)")


def pack(voice: Iterable[Span]) -> list[list[Span]]:
    """Whisper takes as long over silence as over speech, so each window is filled with voice."""
    windows: list[list[Span]] = []
    room_s = 0.0
    for span in voice:
        length_s = span.end_s - span.start_s
        if length_s > room_s:
            windows.append([])
            room_s = WINDOW_S
        windows[-1].append(span)
        room_s -= length_s
    return windows


def spread(text: str, span: Span) -> list[Word]:
    """Words for a subtitle, which has none of its own times: each takes its share by length."""
    pieces = _PIECE.findall(" " + text)
    per_character_s = (span.end_s - span.start_s) / sum(map(len, pieces))
    words, start_s = [], span.start_s
    for piece in pieces:
        words.append(Word(start_s, start_s := start_s + len(piece) * per_character_s, piece))
    return words


def sentences(words: Sequence[Word], speaker: str = "", **data: Any) -> Iterator[Record]:
    first = 0
    for i, word in enumerate(words):
        if i + 1 == len(words) or _ends(words[first].start_s, word, words[i + 1]):
            own = [
                Word(round(w.start_s, 2), round(w.end_s, 2), w.text) for w in words[first : i + 1]
            ]
            start_s, end_s = own[0].start_s, max(w.end_s for w in own)
            if speaker:
                own[0] = own[0]._replace(text=f"{speaker}: {own[0].text.lstrip()}")
            text = "".join(w.text for w in own).strip()
            named = {"speaker": speaker} if speaker else {}
            yield Record(start_s, end_s, text, words=tuple(own), data=data | named, known_s=start_s)
            first = i + 1


def _ends(began_s: float, word: Word, following: Word) -> bool:
    pause_s, length_s = following.start_s - word.end_s, following.end_s - began_s
    joined = following.text[:1].isascii() and following.text[:1].isalnum()  # as in "3.14"
    stops = bool(_END.search(word.text)) and not _ABBREVIATION.search(word.text) and not joined
    stops &= not (word.text.endswith("]") and following.text.lstrip()[:1].islower())
    clause = length_s > CLAUSE_AFTER_S and (word.text.endswith((",", "，", ";")) or pause_s > 0.3)
    aside = following.text.lstrip().startswith(("[", "♪"))
    return stops or clause or aside or pause_s > PAUSE_S or length_s > LONGEST_S
