"""Where in some audio there is a voice, by Silero's detector, and windows packed with it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps

from scrubjay.records import SAMPLE_RATE, Floats, Sound, Span, Word

PAUSE_MS = 400
PAD_MS = 200
AUDIBLE_PEAK, MAX_GAIN = 0.05, 20.0
LONG_QUIET = 2 * SAMPLE_RATE


def find_voice(sound: Sound, longest_s: float) -> list[Span]:
    if not sound.samples.any():
        return []
    options = VadOptions(
        min_silence_duration_ms=PAUSE_MS,
        min_speech_duration_ms=150,
        speech_pad_ms=PAD_MS,
        max_speech_duration_s=longest_s - 1,  # leaves room for an earlier start
    )
    samples, spans, heard = _audible(sound.samples), [], 0
    for voice in get_speech_timestamps(samples, options):
        start = voice["start"]
        if start - heard > LONG_QUIET:  # after which the detector is slow to wake: start it afresh
            lead = start - SAMPLE_RATE
            again = get_speech_timestamps(samples[lead : start + SAMPLE_RATE], options)
            start = min([start, *(lead + early["start"] for early in again)])
        heard = voice["end"]
        spans.append(Span(*(sound.start_s + edge / SAMPLE_RATE for edge in (start, heard))))
    return spans


def _gain(peak: Any) -> Any:
    return np.clip(AUDIBLE_PEAK / np.maximum(peak, 1e-9), 1, MAX_GAIN)


def _raised(samples: Floats) -> Floats:
    return samples * np.float32(_gain(np.abs(samples).max(initial=0)))


def _audible(samples: Floats) -> Floats:
    """Quiet passages turned up, since the detector misses a far voice that follows a near one."""
    starts = np.arange(0, len(samples), SAMPLE_RATE // 2)
    peaks = np.pad(np.maximum.reduceat(np.abs(samples), starts), 2, "edge")
    nearby = np.lib.stride_tricks.sliding_window_view(peaks, 5).max(axis=1)
    return samples * np.repeat(_gain(nearby), SAMPLE_RATE // 2)[: len(samples)].astype(np.float32)


def packed(sound: Sound, window: Sequence[Span]) -> Floats:
    """A window's stretches of voice, end to end."""
    edges = np.round((np.array(window) - sound.start_s) * SAMPLE_RATE).astype(int)
    return np.concatenate([_raised(sound.samples[start:end]) for start, end in edges])


def unpacked(words: list[Word], window: Sequence[Span]) -> list[Word]:
    """From times in the packed window to times in the video."""
    offsets = offsets_in(window)
    # Alignment stretches a word back over the pause before it, so go by its later part.
    late_s = [max(word.start_s, word.end_s - 0.1) for word in words]
    owners = np.clip(np.searchsorted(offsets, late_s) - 1, 0, len(window) - 1)
    for i in range(len(words) - 1):
        opens = (i == 0 or words[i - 1].text[-1:] in ".?!") and words[i].text[-1:].isalnum()
        if opens:  # a sentence's first word belongs with its second
            owners[i] = owners[i + 1]
    placed = []
    for word, owner in zip(words, owners, strict=True):
        span = window[owner]
        shift_s = span.start_s - float(offsets[owner])
        start_s = min(max(word.start_s + shift_s, span.start_s), span.end_s - 0.01)
        placed.append(Word(start_s, min(max(word.end_s + shift_s, start_s), span.end_s), word.text))
    return placed


def offsets_in(window: Sequence[Span]) -> Any:
    return np.cumsum([0.0, *(span.end_s - span.start_s for span in window)])
