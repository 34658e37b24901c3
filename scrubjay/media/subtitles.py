"""Timed text from a file beside the video, or from a stream inside it."""

import html
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import av
import pysubs2
from av.stream import Disposition

from scrubjay.errors import MediaError
from scrubjay.media.container import open_file, preferred
from scrubjay.media.sidecar import MAX_SUBTITLE_BYTES
from scrubjay.text import printable, read_text

_TEXT_CODECS = {"ass", "ssa", "subrip", "srt", "mov_text", "webvtt", "text"}
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>")
_WORD_TIME = re.compile(r"<[\d:]+\.\d+>")
_NOTE = re.compile(r"^(NOTE|STYLE|REGION)\b.*?(\n\n|\Z)", re.MULTILINE | re.DOTALL)
_CUE_NAME = re.compile(r"(?<=\n\n)[^\n]+\n(?=[^\n]*-->)")


class Cue(NamedTuple):
    start_s: float
    end_s: float
    text: str
    speaker: str = ""


def read_sidecar(path: Path) -> list[Cue]:
    content = read_text(path, max_bytes=MAX_SUBTITLE_BYTES).strip()
    if content in ("", "WEBVTT"):
        return []
    if "-->" in content:  # SRT and WebVTT, whichever the name claims
        content = _CUE_NAME.sub("", _NOTE.sub("", _WORD_TIME.sub("", content)))
        content = _VOICE.sub(lambda voice: f"\ue000{voice[1].strip()}\ue000", content)
        form = "vtt" if content.upper().startswith("WEBVTT") else "srt"
    else:
        form = None
    try:
        events = pysubs2.SSAFile.from_string(content, form, keep_unknown_html_tags=True)
    except (pysubs2.exceptions.Pysubs2Error, ValueError, IndexError) as error:
        raise MediaError(
            f"Cannot read the subtitles in {path}: they are not SRT, WebVTT or ASS. "
            "Fix the file, or move it away to transcribe the sound."
        ) from error
    return _unroll(events)


def read_embedded(video: Path) -> list[Cue]:
    """The default text track. Forced tracks translate only a few lines, so they do not count."""
    with open_file(video) as container:
        stream = preferred(
            [
                stream
                for stream in container.streams.subtitles
                if stream.codec_context is not None
                and stream.codec_context.name in _TEXT_CODECS
                and not stream.disposition & Disposition.forced
            ]
        )
        if stream is None:
            return []
        origin_ms = (container.start_time or 0) // 1000
        events = []
        try:
            for packet in container.demux(stream):
                if packet.pts is None:
                    continue
                start = round(packet.pts * packet.time_base * 1000) - origin_ms
                end = start + round((packet.duration or 0) * packet.time_base * 1000)
                for subtitle in packet.decode():
                    fields = getattr(subtitle, "ass", b"").decode(errors="replace").split(",", 8)
                    events.append(pysubs2.SSAEvent(start, end, fields[-1], name=fields[3]))
        except av.FFmpegError:
            return []  # a damaged track would pass for the whole of what is said
        return _unroll(events)


def write_subtitles(cues: Iterable[Cue], form: str) -> str:
    """SRT or WebVTT in which the cues' text stays text."""
    subtitles = pysubs2.SSAFile()
    for cue in cues:
        text = html.escape(cue.text, quote=False) if form == "vtt" else cue.text.replace("-->", "→")
        # Braces and backslashes are pysubs2's own markup, so it never sees them.
        text = text.translate(_HIDE).replace("\n", r"\N")
        subtitles.append(pysubs2.SSAEvent(round(cue.start_s * 1000), round(cue.end_s * 1000), text))
    return subtitles.to_string(form).translate(_REVEAL)


_HIDE, _REVEAL = str.maketrans("{}\\", "\x01\x02\x03"), str.maketrans("\x01\x02\x03", "{}\\")


def _unroll(events: Iterable[pysubs2.SSAEvent]) -> list[Cue]:
    """Rolling captions show a line again as they scroll; keep its first showing."""
    cues: list[Cue] = []
    shown: list[str] = []
    shown_until = -1000
    for event in sorted(e for e in events if not e.is_comment and not e.is_drawing):
        plain = html.unescape(_MARKUP.sub("", event.plaintext))
        lines = [" ".join(line.split()) for line in printable(plain).split("\n") if line.strip()]
        rolls = event.start - shown_until < 50
        carried = max(n for n in range(len(lines) + 1) if n == 0 or shown[-n:] == lines[:n])
        repeats = carried == len(lines) == len(shown) and event.duration > 200
        fresh = lines[carried:] if rolls and not repeats else lines
        shown, shown_until = lines, event.end
        cues += _turns(" ".join(fresh), event)
    return cues


def _turns(text: str, event: pysubs2.SSAEvent) -> Iterator[Cue]:
    """One cue for each voice in an event."""
    first, *named = text.split("\ue000")
    turns = [(event.name, first), *zip(named[::2], named[1::2], strict=False)]
    for speaker, words in turns:
        if words.strip():
            start_s = max(event.start, 0) / 1000
            yield Cue(start_s, max(event.end / 1000, start_s), words.strip(), speaker.strip())
