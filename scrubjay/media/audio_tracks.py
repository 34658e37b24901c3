"""Which of a file's audio tracks are heard together, and samples of them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from scrubjay.media.container import open_file, playable_streams, title_of
from scrubjay.media.sound import Mixer
from scrubjay.records import SAMPLE_RATE, Floats, Sound, Span

SAMPLES, SAMPLE_S = 12, 10.0  # what is compared of two tracks that have no telling tags
SEEK_EARLY_S = 2.0  # a seek in a transport stream lands late
SYLLABLE = SAMPLE_RATE // 20
PHRASE = 10  # syllables
QUIET = 0.1  # of a track's loud level
_APART = (
    Disposition.dub
    | Disposition.comment
    | Disposition.visual_impaired
    | Disposition.descriptions
    | Disposition.karaoke
)
_APART_TITLE = re.compile(
    r"[ck]omm?ent|descri|\bdub|director|karaoke|interpret|translat|\bAD\b", re.IGNORECASE
)
_SIDE_TITLE = re.compile(
    r"\b(mi[ck]|desktop|system|discord|zoom|teams|skype|guest|host|remote|caller|headset)",
    re.IGNORECASE,
)


class AudioTracks(NamedTuple):
    heard: list[av.AudioStream]  # the default one, and the other sides of a call
    apart: list[av.AudioStream]  # dubs, commentaries, and what the default one already holds


def audio_tracks(container: InputContainer, name: str) -> AudioTracks:
    main = playable_streams(container, name)[1]
    if main is None:
        return AudioTracks([], [])
    others = [s for s in container.streams.audio if s is not main and s.codec_context is not None]
    sides = [stream for stream in others if _is_side(container, main, stream)]
    return AudioTracks([main, *sides], [stream for stream in others if stream not in sides])


def sample(path: Path, tracks: Sequence[int], spans: Sequence[Span]) -> Iterator[Floats]:
    """For each span, a row of samples for each track. What cannot be read is silent."""
    with open_file(path) as container:
        for span in spans:
            length = round((span.end_s - span.start_s) * SAMPLE_RATE)
            rows = np.zeros((len(tracks), length), np.float32)
            with suppress(av.FFmpegError):
                for row, sound in _sounds(container, tracks, span):
                    start = round(sound.start_s * SAMPLE_RATE)
                    part = sound.samples[: max(length - start, 0)]
                    rows[row, start : start + len(part)] = part
            yield rows


def _sounds(
    container: InputContainer, tracks: Sequence[int], span: Span
) -> Iterator[tuple[int, Sound]]:
    """With times from the start of the span."""
    from_s = span.start_s + (container.start_time or 0) / av.time_base
    container.seek(round(max(from_s - SEEK_EARLY_S, 0) * av.time_base))
    mixers = [Mixer() for _ in tracks]
    for packet in container.demux([container.streams[track] for track in tracks]):
        if packet.pts is None:
            continue
        time_s = float(packet.pts * packet.time_base) - from_s
        if time_s > span.end_s - span.start_s + 1:
            break
        row = tracks.index(packet.stream_index)
        for frame in packet.decode() if time_s > -0.5 else ():
            if isinstance(frame, av.AudioFrame) and time_s >= 0:
                yield from ((row, sound) for sound in mixers[row].add(frame, time_s))
                time_s += frame.samples / frame.sample_rate
    for row, mixer in enumerate(mixers):
        yield from ((row, sound) for sound in mixer.flush())


def _is_side(container: InputContainer, main: av.AudioStream, other: av.AudioStream) -> bool:
    if any(s.disposition & _APART or _APART_TITLE.search(title_of(s)) for s in (main, other)):
        return False
    if all(_SIDE_TITLE.search(title_of(stream)) for stream in (main, other)):
        return True
    languages = {stream.language for stream in (main, other)} - {None, "und"}
    if len(languages) > 1 or main.codec_context.channels > 2:  # a film
        return False
    if not container.name.startswith("file:"):
        return False
    duration_s = (container.duration or 0) / av.time_base or SAMPLES * SAMPLE_S
    starts_s = np.arange(0, duration_s, max(SAMPLE_S, duration_s / SAMPLES))
    spans = [Span(float(start_s), float(start_s) + SAMPLE_S) for start_s in starts_s]
    path = Path(container.name.removeprefix("file:"))
    rows = np.concatenate(list(sample(path, [main.index, other.index], spans)), axis=1)
    return not _shadows(*np.sqrt(np.square(rows).reshape(2, -1, SYLLABLE).mean(axis=2)))


def _shadows(main: Floats, other: Floats) -> bool:
    """From each syllable's loudness: whether the other track is a dub, a copy or a part of a mix.

    Those are loud when the main track is. The sides of a call take turns.
    """
    main_on, other_on = (level > QUIET * level.max() for level in (main, other))
    if other_on.sum() < PHRASE:
        return False
    near_main = np.convolve(main_on, np.ones(4 * PHRASE + 1), "same") > 0
    if (other_on & ~near_main).sum() > 0.05 * other_on.sum():
        return False
    phrases = [level.reshape(-1, PHRASE).mean(axis=1) for level in (main, other)]
    return _correlation(*phrases) > 0.6 or _correlation(main[other_on], other[other_on]) > 0.7


def _correlation(first: Floats, second: Floats) -> float:
    spread = float(first.std() * second.std())
    return float(np.mean((first - first.mean()) * (second - second.mean()))) / max(spread, 1e-12)
