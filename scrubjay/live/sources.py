"""Live input for the pipeline: one connection to an address, or frames pushed from Python."""

import math
import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from PIL.Image import Image

from scrubjay.errors import InputError, MediaError, ScrubjayError
from scrubjay.live.sleep import SleepDetector
from scrubjay.media.container import MAX_PIXELS, playable_streams
from scrubjay.media.decode import LOOK_S, Decoder, Look, Looker, Packet
from scrubjay.media.picture import Picture, Scalers
from scrubjay.media.recording import Recorder
from scrubjay.media.streams import Address, StreamError, WebPageError
from scrubjay.records import Sound

MAX_DRIFT_S = 30.0  # between the stream's clock and ours, before it is joined afresh
PUSH_QUEUE = 8
SLEPT = "the computer was asleep"

Clock = Callable[[], float]  # the stream's time now


class Connection:
    """Ends when the stream does, fails or is stopped; `failure` then says which."""

    def __init__(self, address: Address, stop: threading.Event, *, audio: bool) -> None:
        self._address, self._stop, self._audio = address, stop, audio
        self._container = _connect(address)
        try:
            self._streams = playable_streams(self._container, address.label)
        except MediaError as error:
            self._container.close()
            raise StreamError("unknown codec", str(error)) from None
        self.has_sound = audio and self._streams[1] is not None
        # A playlist's own size says nothing of the stream's.
        sized = (self._container.size or 0) > 0 and self._container.format.name != "hls"
        self.finite = address.path is not None or bool(self._container.duration) or sized
        self.end_s = 0.0
        self.failure: StreamError | None = None

    def begin(self, start_s: float, recording: Path | None, *, realtime: bool) -> None:
        picture, sound = self._streams
        self._recorder = recording and Recorder(recording, picture, sound if self._audio else None)
        self._replays = realtime and self.finite and not self._address.follow
        self._origin = time.monotonic() - start_s
        self._decoder = Decoder(
            self._container, self._address.label, start_s=start_s, on_packet=self._on_packet
        )
        self.end_s = self._timely_s = start_s
        self._sleep, self._cut_s = SleepDetector(), math.inf

    def read(self, picture_from_s: float | None, sound: bool) -> Iterator[Look | Sound]:
        for item in self._decoder.read(picture_from_s, sound and self._audio):
            if item[0] >= self._cut_s:
                continue
            if isinstance(item, Look) and self._recorder:
                self._recorder.add_look(item)
            self.end_s = min(self._decoder.end_s, self._cut_s)
            yield item
        self.end_s = min(self._decoder.end_s, self._cut_s)
        if self._decoder.failure and not self._address.follow:
            self.failure = self._address.explain(self._decoder.failure)
        elif not self.finite and not self._stop.is_set():
            self.failure = self.failure or StreamError("the stream ended", "The stream ended.")

    def close(self) -> None:
        with self._container:
            if recorder := getattr(self, "_recorder", None):
                recorder.close()

    def _on_packet(self, packet: Packet) -> bool:
        if not self.finite and (failure := self._lost_time()):
            # This packet's time may lie far ahead, and the last picture must not fill the hole.
            self.failure, self._cut_s = failure, self._timely_s
            return False
        self._timely_s = self._decoder.end_s
        if self._recorder:
            self._recorder.add_packet(packet)
        if self._replays and packet.dts is not None:
            self._stop.wait(float(packet.dts * packet.time_base) - time.monotonic() + self._origin)
        return not self._stop.is_set()

    def _lost_time(self) -> StreamError | None:
        if self._sleep.has_slept():
            return StreamError(SLEPT, "The computer was asleep.")
        ahead_s = self._decoder.end_s - (time.monotonic() - self._origin)
        if abs(ahead_s) > MAX_DRIFT_S and self._drifted(ahead_s):
            return StreamError("its clock drifted", "The stream's clock drifted.")
        return None

    def _drifted(self, ahead_s: float) -> bool:
        # A playlist starts with a backlog, and joining afresh would only fetch it again.
        return ahead_s < 0 or (ahead_s > 4 * MAX_DRIFT_S and self._container.format.name != "hls")


def _connect(address: Address) -> InputContainer:
    """A page is looked up at each connection, because the address of its media soon expires."""
    try:
        return address.connect()
    except WebPageError as error:
        failure: StreamError = error
    from scrubjay.library.pages import live_stream

    try:
        if found := live_stream(address.target):
            return address.leading_to(*found).connect()
    except StreamError:
        raise
    except ScrubjayError as error:
        failure = StreamError("its page could not be read", str(error))
    raise failure


class Pushed:
    """Frames from Python. The last one stays on screen until the next."""

    finite = True

    def __init__(self, stop: threading.Event, clock: Clock | None) -> None:
        self._stop, self._clock = stop, clock
        self._queue: queue.Queue[tuple[float, Picture] | Sound] = queue.Queue(PUSH_QUEUE)
        self._scalers = Scalers()
        self._recorder: Recorder | None = None
        self._held: tuple[float, Picture] | Sound | None = None  # taken, but not yet passed on
        self.has_sound = False
        self.failure: StreamError | None = None
        self.pushed_s = 0.0
        self.end_s = 0.0

    def begin(self, start_s: float, recording: Path | None, *, realtime: bool) -> None:
        if self.failure is None:  # else the pushing has gone on meanwhile
            self.pushed_s = start_s
        self.end_s, self.failure = start_s, None
        self._recorder = Recorder(recording, None) if recording else None

    def push(self, image: Image | np.ndarray, time_s: float) -> None:
        pixels = np.asarray(image.convert("RGB")) if isinstance(image, Image) else np.asarray(image)
        if pixels.ndim != 3 or pixels.shape[2] != 3 or pixels.dtype != np.uint8 or not pixels.size:
            raise InputError("Push a PIL image, or an RGB array of height x width x 3 bytes.")
        if pixels.size > 3 * MAX_PIXELS:
            raise InputError(f"The frame is over the limit of {MAX_PIXELS / 1e6:.0f} megapixels.")
        if time_s < self.pushed_s:
            raise InputError(f"The frame at {time_s} s is before the last, at {self.pushed_s} s.")
        self.pushed_s = time_s
        frame = av.VideoFrame.from_ndarray(pixels.copy(), "rgb24")
        self.put((time_s, Picture(frame, self._scalers)))

    def put(self, item: tuple[float, Picture] | Sound) -> None:
        while not self._stop.is_set():
            try:
                return self._queue.put(item, timeout=0.1)
            except queue.Full:
                continue
        raise InputError("The session has ended, so nothing more can be pushed.")

    def read(self, picture_from_s: float | None, sound: bool) -> Iterator[Look | Sound]:
        looker, sleep = Looker(self.end_s), SleepDetector()
        while self._held or not (self._stop.is_set() and self._queue.empty()):
            with suppress(queue.Empty):
                self._held = self._held or self._queue.get(timeout=LOOK_S / 2)
            now_s = self._clock() if self._clock else None
            if now_s is not None and sleep.has_slept():
                self.failure = StreamError(SLEPT, "The computer was asleep.")
                return
            item, self._held = self._held, None
            if item is None:
                if now_s is not None:
                    yield from self._recorded(looker.until(now_s - LOOK_S / 2))
            elif isinstance(item, Sound):
                self.has_sound = True
                self.end_s = max(self.end_s, item.end_s)
                yield item
            else:
                yield from self._recorded(looker.show(item[1], item[0]))
                yield from self._recorded(looker.until(item[0] + LOOK_S))

    def close(self) -> None:
        if self._recorder:
            self._recorder.close()

    def _recorded(self, looks: Iterator[Look]) -> Iterator[Look]:
        for look in looks:
            self.end_s = max(self.end_s, look.time_s + LOOK_S)
            if self._recorder:
                self._recorder.add_look(look)
            yield look
