"""What is said: from subtitles where they are the speech, else from the speech model."""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from scrubjay.evidence import Evidence
from scrubjay.media.sidecar import MAX_SUBTITLE_BYTES, find_sidecars, plain_fault
from scrubjay.models.registry import Models
from scrubjay.records import SAMPLE_RATE, Record, Sound, Span, Word
from scrubjay.text import read_bytes
from scrubjay.tooling.base import Feed, Inquiry, Tool
from scrubjay.tooling.retrieval import retrieve
from scrubjay.tools.asr.search import search_speech
from scrubjay.tools.asr.sentences import WINDOW_S, pack, sentences, spread

if TYPE_CHECKING:
    from scrubjay.tools.asr.transcripts import Transcript

FILE_REACH_S = 180.0  # audio taken at a time: enough for a batch of full windows
LIVE_STEP_S = 2.0  # on a stream, how often to listen for a finished stretch of voice
LIVE_LONGEST_S = 8.0
LIVE_WAIT_S = 3.0  # finished voice waits this long for company, as a window's cost is fixed
EDGE_S = 0.3  # voice this near the end of the audio may be going on


class Asr(Tool):
    name = "asr"
    description = "Finds what is said: dialogue, narration and subtitles."
    track = "speech"
    reads = "sound"
    patience_s = 60.0
    niceness = 0

    def recipe(self, models: Models, path: Path | None) -> Mapping[str, Any]:
        settings = models.settings
        found = find_sidecars(path, settings.language) if path and settings.subtitles else []
        if path and isinstance(settings.subtitles, Path):
            # Naming a file that was passed over must redo the track.
            return {"subtitles": _digest(_content(settings.subtitles))} | (
                {"named": True} if found else {}
            )
        contents = ((file.name, _content(file)) for file in found)
        digests = [_digest(data) for name, data in contents if not plain_fault(name, data)]
        heard = {"model": models.name("speech")} | settings.model_dump(
            mode="json", include={"language", "hints", "subtitles"}
        )
        if not digests:
            return heard
        # The subtitles may turn out not to be the speech, and then these settings count.
        chosen = settings.speech_model or settings.language or settings.hints
        return (heard if chosen else {}) | {"subtitles": digests if digests[1:] else digests[0]}

    def observe(self, feed: Feed) -> Iterator[Record]:
        transcribing = feed.start_s > 0 and "subtitles" not in feed.state
        if feed.path and feed.settings.subtitles and not transcribing:
            from scrubjay.tools.asr.transcripts import choose

            if transcript := choose(feed, feed.path):
                yield from _from_subtitles(feed, transcript)
                return
            feed.state.clear()
        yield from _from_sound(feed)

    def gather(self, inquiry: Inquiry) -> list[Evidence]:
        if inquiry.method.retrieval == "hybrid" and inquiry.plan.may_be_told:
            return search_speech(inquiry)
        return retrieve(inquiry, self.track, on_screen=False)


def _content(sidecar: Path) -> bytes:
    return read_bytes(sidecar, max_bytes=MAX_SUBTITLE_BYTES)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _from_subtitles(feed: Feed, transcript: "Transcript") -> Iterator[Record]:
    feed.state["subtitles"] = transcript.key
    known = {"language": transcript.languages[0]} if transcript.languages else {}
    records: list[Record] = []
    for speaker, turn in groupby(transcript.cues, key=lambda cue: cue.speaker):
        words: list[Word] = []
        for cue in turn:
            feed.advance(feed.start_s)  # lets indexing be stopped
            words += spread(cue.text, Span(cue.start_s, cue.end_s))
        for record in sentences(words, speaker, **known):
            feed.advance(feed.start_s)
            records.append(record)
    records.sort(key=lambda record: record.start_s)  # cues may overlap
    for start_s, together in groupby(records, key=lambda record: record.start_s):
        if start_s >= feed.start_s:
            feed.advance(start_s)
            yield from together


def _from_sound(feed: Feed) -> Iterator[Record]:
    held = _Held()
    due_s = LIVE_STEP_S if feed.live else FILE_REACH_S
    for sound in feed.sounds():
        if held.length_s and sound.start_s - held.end_s > WINDOW_S:
            yield from _transcribe(feed, held, held.length_s, final=True)
        held.add(sound)
        while held.length_s >= due_s:
            yield from _transcribe(feed, held, held.length_s if feed.live else due_s, final=False)
            due_s = held.length_s + LIVE_STEP_S if feed.live else due_s
        feed.hold_s = held.start_s
    if held.length_s:
        yield from _transcribe(feed, held, held.length_s, final=True)


def _transcribe(feed: Feed, held: "_Held", length_s: float, *, final: bool) -> Iterator[Record]:
    """Transcribes the start of the held audio, and lets go of all that it is done with."""
    sound = held.head(length_s)
    if not sound.samples.any():
        held.drop_before(sound.end_s)
        return
    speech = feed.models.speech
    voice = speech.find_voice(sound, LIVE_LONGEST_S if feed.live else WINDOW_S)
    done = [span for span in voice if final or span.end_s < sound.end_s - EDGE_S]
    windows = pack(done)
    if not final and feed.live and done and sound.end_s - done[0].end_s < LIVE_WAIT_S:
        windows = []
    elif not final and not feed.live and len(windows) > 1:
        windows.pop()  # it may have room for what comes next
    rest = voice[sum(map(len, windows)) :]
    runs = speech.transcribe(sound, windows, feed.settings.language, ", ".join(feed.settings.hints))
    for language, same in groupby(runs, key=lambda run: run[0]):
        yield from sentences([word for _, words in same for word in words], language=language)
    held.drop_before(rest[0].start_s if rest else sound.end_s - (0 if final else EDGE_S))


class _Held:
    """Audio not yet transcribed, with its holes filled by silence."""

    def __init__(self) -> None:
        self._start = self._length = 0  # samples
        self._parts: list[Any] = []

    @property
    def start_s(self) -> float:
        return self._start / SAMPLE_RATE

    @property
    def length_s(self) -> float:
        return self._length / SAMPLE_RATE

    @property
    def end_s(self) -> float:
        return self.start_s + self.length_s

    def add(self, sound: Sound) -> None:
        start = round(sound.start_s * SAMPLE_RATE)
        if not self._length:
            self._start = start
        hole = start - self._start - self._length
        samples = np.pad(sound.samples, (hole, 0)) if hole > 0 else sound.samples[-hole:]
        self._parts.append(samples)
        self._length += len(samples)

    def head(self, length_s: float) -> Sound:
        self._parts = [np.concatenate(self._parts)]
        return Sound(self.start_s, self._parts[0][: round(length_s * SAMPLE_RATE)])

    def drop_before(self, time_s: float) -> None:
        count = min(max(round(time_s * SAMPLE_RATE) - self._start, 0), self._length)
        self._parts = [np.concatenate(self._parts)[count:]]
        self._start += count
        self._length -= count
