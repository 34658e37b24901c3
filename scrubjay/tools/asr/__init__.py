"""What is said: from subtitles where they are the speech, else from the speech model."""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrubjay.evidence import Evidence
from scrubjay.media.sidecar import MAX_SUBTITLE_BYTES, find_sidecars, plain_fault
from scrubjay.models.registry import Models
from scrubjay.records import Record, Span, Word
from scrubjay.text import read_bytes
from scrubjay.tooling.base import Feed, Inquiry, Tool
from scrubjay.tooling.retrieval import retrieve
from scrubjay.tools.asr.listening import transcribe
from scrubjay.tools.asr.search import search_speech
from scrubjay.tools.asr.sentences import sentences, spread

if TYPE_CHECKING:
    from scrubjay.tools.asr.transcripts import Transcript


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
        yield from transcribe(feed)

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
