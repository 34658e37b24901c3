"""Choosing the subtitles that are the speech: whole, once, and in the right language."""

import hashlib
import logging
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from scrubjay.errors import ScrubjayError
from scrubjay.media.audio_tracks import audio_tracks, sample
from scrubjay.media.container import open_file
from scrubjay.media.languages import alike, by_language, evenly, language_code, languages_of
from scrubjay.media.sidecar import (
    MAX_SUBTITLE_BYTES,
    find_sidecars,
    plain_fault,
    tagged_language,
    unusable_sidecars,
)
from scrubjay.media.subtitles import Cue, joined, read_embedded, read_lines
from scrubjay.media.telemetry import why_not_speech
from scrubjay.records import Sound, Span
from scrubjay.text import keywords, read_bytes, terms
from scrubjay.tooling.feed import Feed
from scrubjay.tools.asr.sentences import WINDOW_S, pack

logger = logging.getLogger("scrubjay")

SLACK_S = 1.0  # how far a cue's times may be from its words
SLOWEST_BYTES_PER_S = 5  # a cue that stays up for longer than this allows is a sign
GAP_SAMPLES, GAP_SAMPLE_S = 24, 8.0
MISSED_S, MISSED_SHARE = 1.2, 0.12  # more voice than both, outside the cues, makes them partial
CUE_SAMPLES, CUE_SAMPLE_S = 5, 5.0  # together they fit one window of the speech model
SHARED_WORDS = 0.2  # of those heard, the least that a transcript has
WELL_HEARD = ("en", "es", "fr", "de", "it", "pt")  # by even the smallest speech model
_EMBEDDED = "the text in stream"


class Transcript(NamedTuple):
    key: str  # finds it again when indexing resumes
    name: str
    cues: list[Cue]
    languages: list[str]  # that it may be in, the likeliest first
    fault: str = ""  # why it is not the speech, if its name or text shows that

    def is_in(self, language: str | None) -> bool:
        return language is not None and any(alike(language, own) for own in self.languages)


def choose(feed: Feed, video: Path) -> Transcript | None:
    """The subtitles to use in place of transcription, if any. It says why others are not used."""
    chosen = language_code(feed.settings.language)
    if isinstance(named := feed.settings.subtitles, Path):
        lines = read_lines(named)
        parts = _parts("named", named.name, lines, tagged_language(video, named.name))
        whole = Transcript("named", named.name, joined(lines), languages_of(lines))
        found = parts[0] if len(parts) == 1 else next((p for p in parts if p.is_in(chosen)), whole)
        return found if lines else None
    offered = _offered(video, feed.settings.language)
    if feed.start_s > 0:
        return next(other for other in offered if other.key == feed.state["subtitles"])
    if chosen:
        offered = iter(sorted(offered, key=lambda transcript: not transcript.is_in(chosen)))
    audio, reasons, used = _Audio(feed, video), unusable_sidecars(video), None
    for transcript in offered:
        feed.advance(feed.start_s)  # lets indexing be stopped
        if not (fault := transcript.fault or audio.objection(transcript, chosen)):
            reasons.pop(transcript.name, None)  # its other language
            used = transcript
            break
        reasons[transcript.name] = fault
    for name, reason in reasons.items():
        if used and name.startswith(_EMBEDDED):  # a film's other languages are no news
            continue
        advice = "" if used else " To use a subtitle file regardless, name it in `subtitles`."
        logger.warning("For %s, %s is not used: %s.%s", video.name, name, reason, advice)
    return used


def _offered(video: Path, language: str | None) -> Iterator[Transcript]:
    for place, path in enumerate(find_sidecars(video, language)):
        content = read_bytes(path, max_bytes=MAX_SUBTITLE_BYTES)
        key, fault = hashlib.sha256(content).hexdigest(), plain_fault(path.name, content)
        try:
            lines = [] if fault else read_lines(path)
        except ScrubjayError:
            if not place:  # the likeliest transcript is worth repairing
                raise
            lines, fault = [], "it cannot be read"
        yield from _parts(key, path.name, lines, tagged_language(video, path.name), fault)
    tracks = read_embedded(video)
    most = max((len(track.lines) for track in tracks), default=0)
    for track in sorted(tracks, key=lambda track: len(track.lines) <= most / 2):
        name = f"{_EMBEDDED} {track.number}"
        yield from _parts(f"track {track.number}", name, track.lines, track.language, track.fault)


def _parts(
    key: str, name: str, lines: list[Cue], tag: str | None, fault: str = ""
) -> list[Transcript]:
    """One transcript, or two from a bilingual file."""
    cues = joined(lines)
    texts = [f"{cue.speaker}: {cue.text}".removeprefix(": ") for cue in evenly(cues, 200)]
    if fault := fault or (why_not_speech(texts) if cues else "it is empty"):
        return [Transcript(key, name, cues, [], fault)]
    parts = by_language(lines)
    return [
        Transcript(f"{key} part {place}", name, joined(part), languages_of(part, tag))
        for place, part in enumerate(parts)
    ]


class _Heard(NamedTuple):
    languages: list[str]
    words: list[str]


class _Audio:
    """Checks subtitles against samples of the sound. Silence loads no model."""

    def __init__(self, feed: Feed, video: Path) -> None:
        self._feed, self._video = feed, video
        self._heard = _Heard([], [])

    def objection(self, transcript: Transcript, chosen: str | None) -> str:
        tracks, tagged, _ = self._header
        if not tracks:
            return ""
        if self._misses_voice(transcript.cues):
            return "it leaves out part of the speech"
        if transcript.is_in(chosen):
            return ""
        if not self._heard.words:
            self._heard = self._listen(transcript.cues)
        heard, words = self._heard
        if not heard:
            return ""
        # Many recorders tag every sound as English, but another tag was set on purpose.
        spoken = [*heard, tagged] if tagged and tagged != "en" else heard
        if transcript.languages and not any(map(transcript.is_in, spoken)):
            return f"it is in {transcript.languages[0]!r} and the speech is in {heard[0]!r}"
        comparable = transcript.is_in(heard[0]) or not transcript.languages
        if comparable and heard[0] in WELL_HEARD and len(transcript.cues) > 2 and len(words) > 3:
            written = set(terms(" ".join(cue.text for cue in transcript.cues)))
            if len(written.intersection(words)) < SHARED_WORDS * len(words):
                return "its words are not those that are spoken"
        return ""

    @cached_property
    def _header(self) -> tuple[list[int], str | None, float]:
        """The audio tracks, their language tag, and the duration or else zero."""
        with open_file(self._video) as container:
            heard = audio_tracks(container, str(self._video)).heard
            tag = language_code(heard[0].language) if heard else None
            return [s.index for s in heard], tag, (container.duration or 0) / av.time_base

    def _sounds(self, spans: Sequence[Span]) -> Iterator[Sound]:
        for rows in sample(self._video, self._header[0], spans):
            self._feed.advance(self._feed.start_s)
            yield Sound(0.0, rows.sum(axis=0))

    def _misses_voice(self, cues: list[Cue]) -> bool:
        end_s = self._header[2] or cues[-1].end_s + GAP_SAMPLES * GAP_SAMPLE_S
        gaps = list(_gaps(cues, end_s))
        sampled = evenly(gaps, GAP_SAMPLES)
        voice_s = sum(_length_s(_voice(sound)) for sound in self._sounds(sampled))
        missed_s = voice_s * _length_s(gaps) / (_length_s(sampled) or 1.0)
        cued_s = min(_length_s([_said(cue) for cue in cues]), end_s - _length_s(gaps))
        return voice_s > MISSED_S and missed_s > MISSED_SHARE * (missed_s + cued_s)

    def _listen(self, cues: list[Cue]) -> _Heard:
        starts_s = [max(cue.start_s - 0.3, 0.0) for cue in evenly(cues, CUE_SAMPLES)]
        spans = [
            Span(start_s, min(start_s + CUE_SAMPLE_S, next_s))
            for start_s, next_s in zip(starts_s, [*starts_s[1:], math.inf], strict=True)
        ]
        sound = Sound(0.0, np.concatenate([part.samples for part in self._sounds(spans)]))
        if not (voice := _voice(sound)):
            return _Heard([], [])
        try:
            runs = self._feed.models.speech.transcribe(sound, pack(voice)[:1], None, "")
        except ScrubjayError as error:  # without the model, subtitles are all that there is
            logger.warning("The subtitles' language could not be checked. %s", error)
            return _Heard([tag] if (tag := self._header[1]) else [], [])
        counts = Counter(language for language, words in runs for _ in words)
        return _Heard(
            [code for code, count in counts.most_common() if count >= counts.total() / 4],
            keywords("".join(word.text for _, words in runs for word in words)),
        )


def _said(cue: Cue) -> Span:
    longest_s = 1 + len(cue.text.encode()) / SLOWEST_BYTES_PER_S
    return Span(cue.start_s, min(cue.end_s, cue.start_s + longest_s))


def _gaps(cues: list[Cue], end_s: float) -> Iterator[Span]:
    """The time that no cue accounts for, in pieces of at most a sample."""
    from_s = 0.0
    for said in [*map(_said, cues), Span(math.inf, math.inf)]:
        until_s = min(said.start_s - SLACK_S, end_s)
        while until_s - from_s > 0.5:
            yield Span(from_s, from_s := min(from_s + GAP_SAMPLE_S, until_s))
        from_s = max(from_s, said.end_s + SLACK_S)


def _voice(sound: Sound) -> list[Span]:
    if not sound.samples.any():
        return []
    from scrubjay.models.engines.voice import find_voice

    return find_voice(sound, WINDOW_S)


def _length_s(spans: Sequence[Span]) -> float:
    return sum(span.end_s - span.start_s for span in spans)
