"""Audio frames as mono pieces at their true times."""

from collections.abc import Iterator

import av
import numpy as np

from scrubjay.records import SAMPLE_RATE, Floats, Sound

PIECE_S = 0.5
MAX_DRIFT_S = 0.1  # beyond this, trust the timestamps and not the count of samples


class Mixer:
    """Resamples a stream whose layout may change, start late or have holes."""

    def __init__(self) -> None:
        self._shape: tuple[str, str, int] | None = None
        self._resampler = _resampler()
        self._parts: list[Floats] = []
        self._start = 0  # samples
        self._length = 0

    def add(self, frame: av.AudioFrame, time_s: float | None) -> Iterator[Sound]:
        shape = frame.format.name, frame.layout.name, frame.sample_rate
        if shape != self._shape:
            self._shape, self._resampler = shape, _resampler()
        if time_s is not None:
            drift_s = time_s - (self._start + self._length) / SAMPLE_RATE
            if drift_s < -MAX_DRIFT_S:
                return
            if drift_s > MAX_DRIFT_S:
                yield from self.flush()
                self._start = round(time_s * SAMPLE_RATE)
        frame.pts = None
        for resampled in self._resampler.resample(frame):
            self._parts.append(np.asarray(resampled.to_ndarray(), np.float32))
            self._length += resampled.samples
        if self._length >= PIECE_S * SAMPLE_RATE:
            yield from self.flush()

    def flush(self) -> Iterator[Sound]:
        if self._length:
            yield Sound(self._start / SAMPLE_RATE, to_mono(np.concatenate(self._parts, axis=1)))
        self._start += self._length
        self._parts, self._length = [], 0


def to_mono(stereo: Floats) -> Floats:
    """The mean of the channels, or their difference where one is wired upside down."""
    left, right = np.nan_to_num(stereo, posinf=0, neginf=0)
    mid, side = (left + right) / 2, (left - right) / 2
    return side if np.square(side).sum() > 4 * np.square(mid).sum() else mid


def _resampler() -> av.AudioResampler:
    return av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
