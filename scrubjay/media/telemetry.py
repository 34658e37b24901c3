"""Telling what devices and chat rooms write as subtitles from what people say."""

import re
from collections.abc import Sequence

MOST = 0.7  # of the cues
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_WORD = re.compile(r"[^\W\d_]{2,}")
_SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’]?$")
_NMEA = re.compile(r"\$?G[PNL](RMC|GGA|VTG|GLL|GSA)\b")
_READING = re.compile(
    r"\d ?(km/?h|kph|mph|m/s|°|bpm|rpm|fps|kts?\b)"
    r"|\b(iso|gps|lat|lon|lng|latitude|longitude|alt|altitude|speed|frame(cnt)?|temp|bat\w*) ?[:=(]",
    re.IGNORECASE,
)
_CHAT = re.compile(
    r"\bfrom .{1,60} to (everyone|all panelists|me)\b|^(?:<[\w.-]{3,25}> |@[\w.-]+: )"
    # A nickname. Meeting tools show those too, but they end their sentences.
    r"|^(?!speaker|spk|voice|participant|guest)(?=[^\s:]*[\d_])[a-z]\w{3,24}: .*[^.?,]$",
    re.IGNORECASE,
)


def why_not_speech(texts: Sequence[str]) -> str:
    """From the texts of some cues. Empty if they may be speech."""
    if sum(map(_is_reading, texts)) > MOST * len(texts):
        return "it holds a device's readings, not speech"
    if sum(bool(_CHAT.search(text)) for text in texts) > MOST * len(texts):
        return "it is a chat log, not speech"
    return ""


def _is_reading(text: str) -> bool:
    numbers, words = len(_NUMBER.findall(text)), len(_WORD.findall(text))
    if _NMEA.search(text):
        return True
    if _SENTENCE_END.search(text) or not numbers:
        return False
    return words <= 4 * numbers if _READING.search(text) else numbers >= max(3, words)
