"""One pass over a container, in order, giving what is shown at a fixed rate and what is heard.

It never seeks, because seeks land on the wrong frame in several common formats. To resume, it
reads past the packets it does not need without decoding them. `seeking` checks where one lands.
"""

import logging
import math
import os
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import chain
from typing import Any, NamedTuple, Protocol

import av
from av.container import InputContainer
from av.format import Flags

from scrubjay.clock import format_time
from scrubjay.media.audio_tracks import AudioTracks, audio_tracks
from scrubjay.media.container import MAX_PIXELS, check_duration, playable_streams
from scrubjay.media.picture import Picture, Scalers
from scrubjay.media.sound import Blend
from scrubjay.media.timeline import MAX_SKEW_S, Timeline
from scrubjay.records import Floats, Sound, Span

logger = logging.getLogger("scrubjay")

LOOK_S = 0.25
MAX_REORDER_S = 2.0  # how far a frame's display may trail its packet
NEARBY_S = 0.17  # a frame this close before a reference frame need not be decoded
MAX_HOLE_BYTES = 4096  # more than any header between two packets
TS_PACKETS = (188, 192, 204)  # bytes; a whole transport stream is a multiple of one
THREADED_PIXELS, SPARE_CORES = 1280 * 720, 6
MISSING_S = 1.0  # a file that ends this much before its header says is truncated

Packet = Any  # av.Packet is generic in some releases and not in others


class Look(NamedTuple):
    """What is on screen at a multiple of `LOOK_S`."""

    time_s: float
    picture: Picture


class Source(Protocol):
    """Where ingest gets its input."""

    end_s: float  # how far the input has got

    def read(self, picture_from_s: float | None, sound: bool) -> Iterator[Look | Sound]: ...


class Looker:
    """Turns frames at any rate, fixed or not, into looks at a fixed one."""

    def __init__(self, from_s: float) -> None:
        self._tick = math.ceil(from_s / LOOK_S)
        self._shown: Picture | None = None

    def show(self, picture: Picture, time_s: float) -> Iterator[Look]:
        if self._shown is None and time_s < (self._tick + 1) * LOOK_S:
            self._shown = picture  # streams rarely start at exactly zero
        yield from self.until(time_s - 1e-3)
        self._shown = picture

    def until(self, time_s: float) -> Iterator[Look]:
        if self._shown is None:
            self._tick = max(self._tick, math.ceil(time_s / LOOK_S))
            return
        while self._tick * LOOK_S < time_s:
            yield Look(self._tick * LOOK_S, self._shown)
            self._tick += 1


class Decoder:
    """A `Source` over an open container. Damage is skipped, and reported in `problems`."""

    def __init__(
        self,
        container: InputContainer,
        name: str,
        *,
        start_s: float = 0.0,
        on_packet: Callable[[Packet], bool] | None = None,  # False ends the input
        has_sought: bool = False,  # so the first timestamp is far from the start, and no jump
    ) -> None:
        self._container, self._name = container, name
        self._picture, sound = playable_streams(container, name)
        self._sounds = [sound] if sound else []
        self._start_s = self.end_s = start_s
        self._on_packet = on_packet
        self._damaged_s: list[float] = []
        self._picture_end_s = start_s
        self._scalers = Scalers()
        self._decoded = 0
        flags: Any = container.format.flags
        self._may_jump = bool(flags & Flags.ts_discont.value) and not has_sought
        self.problems: list[str] = []
        self.on_end: Callable[[], None] = lambda: None
        self.failure: av.FFmpegError | None = None  # what stopped the demuxer, if anything

    def read(self, picture_from_s: float | None, sound: bool) -> Iterator[Look | Sound]:
        if sound and not self._on_packet and (apart := self._choose_sounds().apart):
            logger.warning(
                "In %s, the sound of stream %s is left out as a dub, a commentary or a copy.",
                self._name,
                " and ".join(str(stream.index) for stream in apart),
            )
        looker, blend = Looker(picture_from_s or 0.0), Blend([s.index for s in self._sounds])
        waiting: list[Packet] = []
        newest_s = -math.inf
        if self._picture:
            codec = self._picture.codec_context
            codec.options = {"max_pixels": str(MAX_PIXELS)}
            # Frame threads each hold a frame back, which a live picture cannot wait for, and on
            # small frames they cost more than they save, unless there are cores to spare.
            small = (
                codec.width * codec.height < THREADED_PIXELS and (os.cpu_count() or 1) < SPARE_CORES
            )
            codec.thread_type = "SLICE" if self._on_packet or small else "AUTO"
        for packet in self._packets():
            if self._on_packet and not self._on_packet(packet):
                break
            if not self._on_packet:  # a header may understate a file's length
                check_duration(self.end_s, self._name)
            if packet.stream is not self._picture:
                for frame in self._decode(packet) if sound else ():
                    yield from blend.add(packet.stream_index, frame, frame.time)
            elif picture_from_s is not None:
                time_s = _seconds(packet, packet.pts)
                if (
                    packet.is_keyframe
                    and time_s is not None
                    and time_s < picture_from_s - MAX_REORDER_S
                ):
                    waiting.clear()
                waiting.append(packet)
                if time_s is None or time_s >= picture_from_s - MAX_REORDER_S:
                    for due in waiting:
                        due_s = _seconds(due, due.pts)
                        nearby = due_s is not None and 0 < newest_s - due_s < NEARBY_S
                        newest_s = max(newest_s, due_s or 0.0)
                        due.stream.codec_context.skip_frame = "NONREF" if nearby else "DEFAULT"
                        yield from self._looks(due, looker)
                    waiting.clear()
        yield from blend.flush()
        if self._picture and picture_from_s is not None:
            for due in [*waiting, self._drain()]:
                yield from self._looks(due, looker)
            yield from looker.until(max(self.end_s, self._start_s + LOOK_S))
        self._report()
        self.on_end()

    def between(self, span: Span, rate: int) -> Iterator[tuple[float, Picture | Floats]]:
        """A span's frames and stereo samples with their times, from the picture up at its start."""
        blend = Blend([s.index for s in self._choose_sounds().heard], rate, stereo=True)
        waiting: list[Packet] = []
        before: Picture | None = None

        def shown(packets: list[Packet]) -> Iterator[tuple[float, Picture]]:
            nonlocal before
            for time_s, picture in (pair for due in packets for pair in self._pictures(due)):
                if time_s <= span.start_s:
                    before = picture
                elif time_s < span.end_s:
                    yield from [(span.start_s, before)] if before else []
                    before = None
                    yield time_s, picture
            packets.clear()

        if self._picture:
            self._picture.codec_context.thread_type = "AUTO"
        for packet in self._packets():
            time_s = _seconds(packet, packet.pts)
            early = time_s is not None and time_s < span.start_s - MAX_REORDER_S
            if packet.stream is not self._picture:
                for frame in [] if early else self._decode(packet):
                    if span.start_s <= (frame.time or 0) < span.end_s:
                        since_s = (frame.time or 0) - span.start_s
                        sounds = blend.add(packet.stream_index, frame, since_s)
                        yield from ((span.start_s + at_s, samples) for at_s, samples in sounds)
            else:
                if early and packet.is_keyframe:
                    waiting.clear()
                waiting.append(packet)
                yield from shown([] if early else waiting)
            if self.end_s > span.end_s + MAX_SKEW_S:
                break
        yield from ((span.start_s + at_s, samples) for at_s, samples in blend.flush())
        yield from shown([*waiting, self._drain()] if self._picture else [])
        if before and self.end_s > span.start_s:
            yield span.start_s, before

    def pictures_from(self, start_s: float) -> Iterator[tuple[float, Picture]]:
        """Frames in order, from a keyframe before a time. Up to it, some are left out."""
        if self._picture is None:
            return
        self._sounds, codec = [], self._picture.codec_context
        codec.options, codec.thread_type = {"max_pixels": str(MAX_PIXELS)}, "AUTO"
        waiting: list[Packet] = []
        for packet in chain(self._packets(), [self._drain()]):
            time_s = _seconds(packet, packet.pts)
            is_early = time_s is not None and time_s < start_s
            if is_early and packet.is_keyframe:
                waiting.clear()
            waiting.append(packet)
            if not is_early:
                shown_s = [_seconds(due, due.pts) or 0.0 for due in waiting]
                # A frame can be skipped if another comes between it and the start.
                last_s = max((t for t in shown_s if t < start_s), default=0.0)
                for due, due_s in zip(waiting, shown_s, strict=True):
                    codec.skip_frame = "NONREF" if due.size and due_s < last_s else "DEFAULT"
                    yield from self._pictures(due)
                waiting.clear()

    @property
    def nothing_decoded(self) -> bool:
        return not self._decoded and bool(self._damaged_s or self.end_s == self._start_s)

    def _choose_sounds(self) -> AudioTracks:
        tracks = audio_tracks(self._container, self._name)
        self._sounds = tracks.heard
        return tracks

    def _packets(self) -> Iterator[Packet]:
        container = self._container
        origin_s = (container.start_time or 0) / av.time_base
        timeline = Timeline(origin_s, may_jump=self._may_jump)
        read_to, before_s = 0, 0.0
        try:
            for packet in container.demux():
                if packet.stream not in (self._picture, *self._sounds) or not packet.size:
                    read_to = max(read_to, (packet.pos or 0) + packet.size)
                    continue
                duration_s = _seconds(packet, packet.duration) or 0.0
                decode_s = _seconds(packet, packet.pts if packet.dts is None else packet.dts)
                if decode_s is not None:
                    offset_s = timeline.offset(packet.stream_index, decode_s, duration_s)
                    shift = round((offset_s + self._start_s) / packet.time_base)
                    packet.pts = None if packet.pts is None else packet.pts + shift
                    packet.dts = None if packet.dts is None else packet.dts + shift
                    shown_s = _seconds(packet, packet.dts if packet.pts is None else packet.pts)
                    self.end_s = max(self.end_s, (shown_s or 0.0) + duration_s)
                if packet.pos is not None and container.format.name.startswith("matroska"):
                    # Its demuxer steps over damage without a word, which leaves a hole in the bytes.
                    if read_to and packet.pos - read_to > MAX_HOLE_BYTES:
                        self._damaged_s += [before_s, self.end_s - 1]
                    read_to = max(read_to + packet.size, packet.pos + packet.size)
                    before_s = self.end_s
                del self._damaged_s[1:-100]  # a stream may run for weeks; the ends are reported
                if packet.is_corrupt:
                    self._damaged_s.append(self.end_s)
                yield packet
        except av.FFmpegError as error:
            self.failure = error
            self._damaged_s.append(self.end_s)
        # Where two recordings were joined, the break in their packet counters is no damage.
        joins_s = timeline.jumps_s
        self._damaged_s = [t for t in self._damaged_s if all(abs(t - s) > 0.5 for s in joins_s)]
        size = container.size or 0
        if container.format.name == "mpegts" and size > 0 and all(size % n for n in TS_PACKETS):
            self._damaged_s.append(self.end_s)

    def _decode(self, packet: Packet) -> list[Any]:
        try:
            frames = packet.stream.decode(packet)
        except av.FFmpegError:
            self._damaged_s.append(self.end_s)
            return []
        self._decoded += len(frames)
        return frames

    def _drain(self) -> Packet:
        """An empty packet, which makes the decoder give up the frames that it holds."""
        drain: Packet = av.Packet()
        drain.stream = self._picture
        drain.time_base = drain.stream.time_base or Fraction(1)
        return drain

    def _looks(self, packet: Packet, looker: Looker) -> Iterator[Look]:
        for time_s, picture in self._pictures(packet):
            yield from looker.show(picture, time_s)

    def _pictures(self, packet: Packet) -> Iterator[tuple[float, Picture]]:
        stream = packet.stream
        for frame in self._decode(packet):
            if frame.pts is None:  # a bare bitstream has a rate but no clock
                time_s = self._picture_end_s
                self._picture_end_s += 1 / float(stream.guessed_rate or 25)
                self.end_s = max(self.end_s, self._picture_end_s)
            else:
                time_s = float(frame.pts * stream.time_base)
            if frame.is_corrupt:
                self._damaged_s.append(time_s)
            aspect = stream.sample_aspect_ratio or Fraction(1)
            yield time_s, Picture(frame, self._scalers, aspect)

    def _report(self) -> None:
        promised_s = (self._container.duration or 0) / av.time_base
        streams = [s for s in (self._picture, *self._sounds) if s]
        if all(lengths := [_seconds(s, s.duration) for s in streams]):
            promised_s = min(promised_s, max(length or 0.0 for length in lengths))
        reached = format_time(self.end_s)
        if not self._may_jump and promised_s > self.end_s - self._start_s + MISSING_S:
            self.problems.append(
                f"The file is truncated: it ends at {reached} of {format_time(promised_s)}."
            )
        elif any(self.end_s - time_s < MISSING_S for time_s in self._damaged_s):
            self.problems.append(f"The file is truncated or damaged at its end, {reached}.")
        if inside := [time_s for time_s in self._damaged_s if self.end_s - time_s >= MISSING_S]:
            self.problems.append(
                f"The file is damaged between {format_time(min(inside))} and "
                f"{format_time(max(inside) + 1)}; what could not be decoded was skipped."
            )


def _seconds(timed: Any, ticks: int | None) -> float | None:
    return None if ticks is None else float(ticks * timed.time_base)
