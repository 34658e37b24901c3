"""Sound to sentences: the audio is cut where nobody speaks, and given to the speech model."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby
from typing import Any

import numpy as np

from scrubjay.records import SAMPLE_RATE, Record, Sound, Span
from scrubjay.tooling.base import Feed
from scrubjay.tools.asr.sentences import WINDOW_S, pack, sentences

FILE_REACH_S = 180.0  # audio taken at a time: enough for a batch of full windows
LIVE_STEP_S = 2.0  # on a stream, how often to listen for a finished stretch of voice
LIVE_LONGEST_S = 8.0
LIVE_WAIT_S = 3.0  # finished voice waits this long for company, as a window's cost is fixed
EDGE_S = 0.3  # voice this near the end of the audio may be going on
IN_FLIGHT = 2  # batches of a file, so that the model works while we cut the next and save the last


def transcribe(feed: Feed) -> Iterator[Record]:
    held = _Held()
    due_s = LIVE_STEP_S if feed.live else FILE_REACH_S
    pending: deque[tuple[float, Future[list[Record]]]] = deque()  # each with its start

    def begin(length_s: float, *, final: bool) -> None:
        sound = held.head(length_s)
        windows, rest_s = _windows(feed, sound, final=final)
        held.drop_before(rest_s)
        if windows:
            pending.append((sound.start_s, pool.submit(_sentences, feed, sound, windows)))

    def finished(but: int) -> Iterator[Record]:
        while len(pending) > but or (pending and pending[0][1].done()):
            yield from pending.popleft()[1].result()

    with ThreadPoolExecutor(IN_FLIGHT) as pool:
        for sound in feed.sounds():
            if held.length_s and sound.start_s - held.end_s > WINDOW_S:
                begin(held.length_s, final=True)
            held.add(sound)
            while held.length_s >= due_s:
                begin(held.length_s if feed.live else due_s, final=False)
                due_s = held.length_s + LIVE_STEP_S if feed.live else due_s
            is_wanted = feed.live or held.start_s > feed.until_s
            yield from finished(but=0 if is_wanted else IN_FLIGHT - 1)
            feed.hold_s = pending[0][0] if pending else held.start_s
        if held.length_s:
            begin(held.length_s, final=True)
        yield from finished(but=0)


def _windows(feed: Feed, sound: Sound, *, final: bool) -> tuple[list[list[Span]], float]:
    """The voice that is ready to be transcribed, and where the rest of the sound begins."""
    if not sound.samples.any():
        return [], sound.end_s
    voice = feed.models.speech.find_voice(sound, LIVE_LONGEST_S if feed.live else WINDOW_S)
    done = [span for span in voice if final or span.end_s < sound.end_s - EDGE_S]
    windows = pack(done)
    if not final and feed.live and done and sound.end_s - done[0].end_s < LIVE_WAIT_S:
        windows = []
    elif not final and not feed.live and len(windows) > 1:
        windows.pop()  # it may have room for what comes next
    rest = voice[sum(map(len, windows)) :]
    return windows, rest[0].start_s if rest else sound.end_s - (0 if final else EDGE_S)


def _sentences(feed: Feed, sound: Sound, windows: list[list[Span]]) -> list[Record]:
    settings = feed.settings
    runs = feed.models.speech.transcribe(
        sound, windows, settings.language, ", ".join(settings.hints)
    )
    return [
        record
        for language, same in groupby(runs, key=lambda run: run[0])
        for record in sentences([word for _, words in same for word in words], language=language)
    ]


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
