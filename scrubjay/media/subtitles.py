"""Timed text from a file beside the video, or from a stream inside it."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import av
import pysubs2
from av.stream import Disposition

from scrubjay.errors import MediaError
from scrubjay.media.container import open_file, title_of
from scrubjay.media.markup import Line, ass_lines, tagged_lines, with_speakers
from scrubjay.media.sidecar import MAX_SUBTITLE_BYTES, TURN_HEADING
from scrubjay.text import read_text

SLOW_CHARACTERS_PER_S = 8  # bounds a turn whose end is not given
_TEXT_CODECS = {"ass", "ssa", "subrip", "srt", "mov_text", "webvtt", "text"}
_TIME = r"(-?(?:\d+:)?\d+:\d+(?:[.,:]\d+)?)"
_TIMING = re.compile(rf"^[ \t\ufeff]*{_TIME}[ \t]*(?:-+ ?>|→)[ \t]*{_TIME}.*$", re.MULTILINE)
_VTT_BLOCK = re.compile(r"\s*(NOTE|STYLE|REGION|WEBVTT)(\s|$)")
_WEBEX_NAME = re.compile(r'\d+ "(.+)"')
_PARTIAL_TITLE = re.compile(r"forced|\bsigns?\b|\bsongs\b|comment|\bchat\b|trivia", re.IGNORECASE)
_WHOLE_TITLE = re.compile(r"full|dialog|non.?forced", re.IGNORECASE)


class Cue(NamedTuple):
    start_s: float
    end_s: float
    text: str
    speaker: str = ""


class TextTrack(NamedTuple):
    number: int  # of the stream in its file
    language: str | None  # as tagged
    lines: list[Cue]
    fault: str  # why it is not the whole of the speech, if the file says so


class _Event(NamedTuple):
    start_s: float
    end_s: float
    lines: list[Line]


def read_sidecar(path: Path) -> list[Cue]:
    return joined(read_lines(path))


def read_lines(path: Path) -> list[Cue]:
    """A cue for each line, in time order, since a cue's lines may be in two languages."""
    content = read_text(path, max_bytes=MAX_SUBTITLE_BYTES).strip()
    is_vtt = content[:6].upper() == "WEBVTT"
    if _TIMING.search(content) or not content or (is_vtt and "-->" not in content):
        return _once(_timed_blocks(content, is_vtt=is_vtt or path.suffix.lower() == ".vtt"))
    if path.suffix.lower() == ".txt" and TURN_HEADING.search(content):
        return _once(_turns(content))
    try:
        events = pysubs2.SSAFile.from_string(content)
    except (pysubs2.exceptions.Pysubs2Error, ValueError, IndexError) as error:
        raise _unreadable(path) from error
    if events.format in ("srt", "vtt"):  # yet no cue has times that can be read
        raise _unreadable(path)
    return _once(
        _Event(event.start / 1000, event.end / 1000, ass_lines(event.text, event.name))
        for event in events
        if not event.is_comment
    )


def read_embedded(video: Path) -> list[TextTrack]:
    """Every text track, the default one first."""
    with open_file(video) as container:
        streams = [
            stream
            for stream in container.streams.subtitles
            if stream.codec_context is not None and stream.codec_context.name in _TEXT_CODECS
        ]
        streams.sort(key=lambda stream: not stream.disposition & Disposition.default)
        origin_s = (container.start_time or 0) / av.time_base
        events: dict[int, list[_Event]] = {stream.index: [] for stream in streams}
        damage = ""
        try:
            for packet in container.demux(tuple(streams)) if streams else ():
                if packet.pts is not None:
                    start_s = float(packet.pts * packet.time_base) - origin_s
                    end_s = start_s + float((packet.duration or 0) * packet.time_base)
                    events[packet.stream_index].append(_Event(start_s, end_s, _unpack(packet)))
        except av.FFmpegError:
            damage = "it is damaged"
        return [
            TextTrack(s.index, s.language, _once(events[s.index]), damage or _declared_fault(s))
            for s in streams
        ]


def joined(lines: Iterable[Cue]) -> list[Cue]:
    """One cue for the lines that a speaker has on screen together."""
    return [
        Cue(start_s, end_s, " ".join(line.text for line in same), speaker)
        for (start_s, end_s, speaker), same in groupby(
            lines, key=lambda line: (line.start_s, line.end_s, line.speaker)
        )
    ]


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


def _unreadable(path: Path) -> MediaError:
    return MediaError(
        f"Cannot read the subtitles in {path}: they are not SRT, WebVTT or ASS. "
        "Fix the file, or move it away to transcribe the sound."
    )


def _timed_blocks(content: str, *, is_vtt: bool) -> Iterator[_Event]:
    """SRT and WebVTT. pysubs2 and FFmpeg turn both into ASS, which loses braces and backslashes."""
    head, *parts = _TIMING.split(content)
    name = head.rstrip().rpartition("\n")[2].strip()
    numbered = name.isdigit()
    for i in range(0, len(parts), 3):
        start, end, body = parts[i : i + 3]
        speaker = found[1] if (found := _WEBEX_NAME.match(name)) else ""
        if i + 3 < len(parts):  # the body ends with the next cue's number or name, if it has one
            before, _, name = body.rstrip().rpartition("\n")
            apart = bool(before) and not before.rpartition("\n")[2].strip()
            touches = body[len(body.rstrip()) :].count("\n") == 1
            if (apart and touches) or (name.strip("\ufeff \t").isdigit() and (numbered or apart)):
                body = before
            else:
                name = ""
        text, *blocks = body.split("\n\n")
        kept = [block for block in blocks if not (is_vtt and _VTT_BLOCK.match(block))]
        lines = tagged_lines("\n".join([text, *kept]), speaker)
        yield _Event(_seconds(start), _seconds(end), lines)


def _turns(content: str) -> Iterator[_Event]:
    """Otter's and Teams' text, where a line with a name and a time heads each turn."""
    _, *parts = TURN_HEADING.split(content.removesuffix("Transcribed by https://otter.ai"))
    starts_s = [*map(_seconds, parts[1::3]), float("inf")]
    for name, (start_s, next_s), text in zip(
        parts[::3], pairwise(starts_s), parts[2::3], strict=True
    ):
        end_s = min(next_s, start_s + 1 + len(text) / SLOW_CHARACTERS_PER_S)
        yield _Event(start_s, end_s, tagged_lines(text, name or ""))


def _seconds(stamp: str) -> float:
    fields = re.split("[:.,]", stamp)
    has_fraction = len(fields) == 4 or "." in stamp or "," in stamp
    fraction = float(f"0.{fields.pop()}") if has_fraction else 0.0
    whole = sum(float(field) * 60**place for place, field in enumerate(reversed(fields)))
    return 0.0 if stamp.startswith("-") else whole + fraction


def _unpack(packet: Any) -> list[Line]:
    data, codec = bytes(packet), packet.stream.codec_context.name
    if codec == "mov_text":  # a length, the text, and then its styles
        data = data[2 : 2 + int.from_bytes(data[:2])]
    text = data.decode("utf-16" if data.startswith(b"\xfe\xff") else "utf-8", errors="replace")
    if codec in ("ass", "ssa") and len(fields := text.split(",", 8)) == 9:
        return ass_lines(fields[8], fields[3])
    return tagged_lines(text)


def _declared_fault(stream: Any) -> str:
    title = title_of(stream)
    if stream.disposition & (Disposition.forced | Disposition.comment | Disposition.descriptions):
        return "it is marked as forced, or as a commentary"
    if _PARTIAL_TITLE.search(title) and not _WHOLE_TITLE.search(title):
        return f"its title is {title!r}"
    return ""


def _once(events: Iterable[_Event]) -> list[Cue]:
    """Captions show a line again as they scroll, grow or are layered; keep its first showing."""
    timed = sorted((event for event in events if event.lines), key=lambda event: event.start_s)
    spoken = zip(timed, with_speakers([event.lines for event in timed]), strict=True)
    timed = [event._replace(lines=lines) for event, lines in spoken if lines]
    grows = sum(_growth(*pair) is not None for pair in pairwise(timed)) > len(timed) / 3
    cues: list[Cue] = []
    up_until_s: dict[Line, float] = {}
    before = _Event(-1.0, -1.0, [])
    for event in timed:
        start_s = round(max(event.start_s, 0.0), 3)
        end_s = round(max(event.end_s, start_s), 3)
        fresh = (_growth(before, event) if grows else None) or _scrolled_in(before, event)
        for line in fresh:
            if up_until_s.get(line, -1.0) < start_s + 0.05:
                cues.append(Cue(start_s, end_s, line.text, line.speaker))
                up_until_s[line] = max(end_s, start_s + 0.05)
        before = event
    return cues


def _follows(before: _Event, event: _Event) -> bool:
    return event.start_s - before.end_s < 0.05


def _scrolled_in(before: _Event, event: _Event) -> list[Line]:
    shown, lines = before.lines, event.lines
    most = min(len(shown), len(lines), 8)  # no screen rolls more lines
    carried = max(n for n in range(most + 1) if n == 0 or shown[-n:] == lines[:n])
    repeats = shown == lines and event.end_s - event.start_s > 0.2
    return lines[carried:] if _follows(before, event) and not repeats else lines


def _growth(before: _Event, event: _Event) -> list[Line] | None:
    """The words that a caption adds to the one before, if it only adds."""
    old, new = (" ".join(line.text for line in shown.lines) for shown in (before, event))
    same_voice = len({line.speaker for line in before.lines + event.lines}) == 1
    if same_voice and _follows(before, event) and new.startswith(f"{old} "):
        return [Line(event.lines[0].speaker, new[len(old) + 1 :])]
    return None
