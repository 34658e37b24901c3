"""Audio frames as pieces at their true times, from one track or from several together."""

from collections.abc import Iterator, Sequence

import av
import numpy as np

from scrubjay.records import SAMPLE_RATE, Floats, Sound

PIECE_S = 0.5
MAX_DRIFT_S = 0.1  # beyond this, trust the timestamps and not the count of samples
MAX_LAG_S = 15.0  # a track this far behind the others has ended, or has a hole


class Mixer:
    """Resamples a stream whose layout may change, start late or have holes."""

    def __init__(self, rate: int = SAMPLE_RATE, *, stereo: bool = False) -> None:
        self._rate, self._stereo = rate, stereo
        self._shape: tuple[str, str, int] | None = None
        self._resampler = _resampler(rate)
        self._parts: list[Floats] = []
        self._start = 0  # samples
        self._length = 0

    def add(self, frame: av.AudioFrame, time_s: float | None) -> Iterator[Sound]:
        shape = frame.format.name, frame.layout.name, frame.sample_rate
        if shape != self._shape:
            self._shape, self._resampler = shape, _resampler(self._rate)
        if time_s is not None:
            drift_s = time_s - (self._start + self._length) / self._rate
            if drift_s < -MAX_DRIFT_S:
                return
            if drift_s > MAX_DRIFT_S:
                yield from self.flush()
                self._start = round(time_s * self._rate)
        frame.pts = None
        for resampled in self._resampler.resample(frame):
            self._parts.append(np.asarray(resampled.to_ndarray(), np.float32))
            self._length += resampled.samples
        if self._length >= PIECE_S * self._rate:
            yield from self.flush()

    def flush(self) -> Iterator[Sound]:
        if self._length:
            samples = np.concatenate(self._parts, axis=1)
            yield Sound(self._start / self._rate, samples if self._stereo else to_mono(samples))
        self._start += self._length
        self._parts, self._length = [], 0


class Blend:
    """The sum of some tracks. A single track passes through as it is."""

    def __init__(
        self, tracks: Sequence[int], rate: int = SAMPLE_RATE, *, stereo: bool = False
    ) -> None:
        self._rate, self._piece = rate, round(PIECE_S * rate)
        self._mixers = {track: Mixer(rate, stereo=stereo) for track in tracks}
        self._reached = dict.fromkeys(tracks, 0)  # samples
        self._sums: dict[int, Floats] = {}  # by the number of the piece

    def add(self, track: int, frame: av.AudioFrame, time_s: float | None) -> Iterator[Sound]:
        for sound in self._mixers[track].add(frame, time_s):
            yield from self._take(track, sound)

    def flush(self) -> Iterator[Sound]:
        for track, mixer in self._mixers.items():
            for sound in mixer.flush():
                yield from self._take(track, sound)
        yield from self._release(max(self._reached.values(), default=0) + self._piece)

    def _take(self, track: int, sound: Sound) -> Iterator[Sound]:
        if len(self._mixers) == 1:
            yield sound
            return
        start, rest = round(sound.start_s * self._rate), sound.samples
        while rest.shape[-1]:
            number, at = divmod(start, self._piece)
            part, rest = rest[..., : self._piece - at], rest[..., self._piece - at :]
            silence = np.zeros((*part.shape[:-1], self._piece), np.float32)
            self._sums.setdefault(number, silence)[..., at : at + part.shape[-1]] += part
            start += part.shape[-1]
        self._reached[track] = start
        reached = self._reached.values()
        yield from self._release(max(min(reached), max(reached) - MAX_LAG_S * self._rate))

    def _release(self, until: float) -> Iterator[Sound]:
        for number in sorted(n for n in self._sums if (n + 1) * self._piece <= until):
            start = number * self._piece
            samples = self._sums.pop(number)[..., : max(self._reached.values()) - start]
            yield Sound(start / self._rate, np.clip(samples, -1, 1))


def to_mono(stereo: Floats) -> Floats:
    """The mean of the channels, or their difference where one is wired upside down."""
    left, right = np.nan_to_num(stereo, posinf=0, neginf=0)
    mid, side = (left + right) / 2, (left - right) / 2
    return side if np.square(side).sum() > 4 * np.square(mid).sum() else mid


def _resampler(rate: int) -> av.AudioResampler:
    return av.AudioResampler("fltp", "stereo", rate)
