"""The pictures at a few moments of a file, without decoding all that comes before them."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.format import Flags

from scrubjay.media.container import open_file, playable_streams
from scrubjay.media.decode import LOOK_S, MISSING_S, Decoder
from scrubjay.media.picture import Picture

MAX_DECODED_GAP_S = 4.0  # between two moments; past this, another seek is quicker
MARGINS_S = (0.0, 2.0, 8.0, 32.0)  # how much too early to aim, where a seek lands late


def pictures_at(path: Path, times_s: Sequence[float], length_s: float) -> Iterator[Picture | None]:
    """What is on screen at each of some rising times. `length_s` is the file's, as it decodes."""
    starts = [i for i, t in enumerate(times_s) if not i or t - times_s[i - 1] > MAX_DECODED_GAP_S]
    runs = (times_s[first:last] for first, last in zip(starts, [*starts[1:], None], strict=False))
    return (picture for run in runs for picture in _through(path, run, length_s))


@contextmanager
def decoder_near(path: Path, time_s: float, length_s: float | None) -> Iterator[Decoder]:
    """It begins shortly before a time, or where that cannot be trusted, at the start."""
    with open_file(path) as container:
        if _has_one_clock(container, length_s) and _seek(container, str(path), time_s):
            yield Decoder(container, str(path), has_sought=True)
            return
    with open_file(path) as container:
        yield Decoder(container, str(path))


def _through(path: Path, times_s: Sequence[float], length_s: float) -> Iterator[Picture | None]:
    with decoder_near(path, times_s[0], length_s) as decoder:
        yield from _shown(decoder, times_s)


def _shown(decoder: Decoder, times_s: Sequence[float]) -> Iterator[Picture | None]:
    frames = decoder.pictures_from(times_s[0])
    shown, (next_s, following) = None, next(frames, (math.inf, None))
    for time_s in times_s:
        while next_s <= time_s + 1e-3:
            shown, (next_s, following) = following, next(frames, (math.inf, None))
        # A picture rarely starts at exactly zero.
        yield shown or (following if next_s < time_s + LOOK_S else None)


def _has_one_clock(container: InputContainer, length_s: float | None) -> bool:
    """Where recordings were joined, or the clock wrapped, a timestamp does not say where it is."""
    flags: Any = container.format.flags
    if not flags & Flags.ts_discont.value:
        return True
    return abs((container.duration or 0) / av.time_base - (length_s or math.inf)) < MISSING_S


def _seek(container: InputContainer, name: str, time_s: float) -> bool:
    """Whether it now stands before a keyframe that is shown by that time."""
    stream, _ = playable_streams(container, name)
    if stream is None or stream.time_base is None:
        return False
    wanted_s = (container.start_time or 0) / av.time_base + time_s
    for margin_s in (margin_s for margin_s in MARGINS_S if margin_s < time_s):
        ticks = int((wanted_s - margin_s) / stream.time_base)
        try:
            container.seek(ticks, stream=stream)
            key = next((packet for packet in container.demux(stream) if packet.is_keyframe), None)
            if key is not None and key.pts is not None and key.pts * stream.time_base <= wanted_s:
                container.seek(ticks, stream=stream)
                return True
        except av.FFmpegError:
            break
    return False
