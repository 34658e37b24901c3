"""A rolling recording of a stream, in short files that a crash leaves playable."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av

from scrubjay.errors import StoreError
from scrubjay.media.decode import LOOK_S, Look, Packet
from scrubjay.records import SAMPLE_RATE

logger = logging.getLogger("scrubjay")

SEGMENT_S = 60.0
ENCODED_SIDE = 1280
_COMPRESSED = {"h264", "hevc", "av1", "vp8", "vp9", "mpeg4", "mpeg2video"}
_SOUND = {"aac", "mp3", "mp3float", "mp2", "opus", "ac3", "flac", "pcm_s16le"}  # Matroska's own
_BARE_FORMATS = {"h264": "h264", "hevc": "hevc", "mpeg4": "m4v", "mpeg2video": "mpegvideo"}
_DAMAGE = (av.ArgumentError, av.InvalidDataError)


class Recorder:
    """Copies a compressed stream's packets as they are. Anything else is encoded from looks."""

    def __init__(self, folder: Path, picture: av.VideoStream | None, sound: Any = None) -> None:
        self._folder, self._picture, self._sound = folder, picture, sound
        codec: Any = picture and picture.codec_context
        self._copies = codec is not None and codec.name in _COMPRESSED
        # A stream that was joined between keyframes has not yet told its size or parameters.
        self._is_described = self._copies and bool(codec.width and codec.extradata)
        copies_sound = sound and sound.codec_context.name in _SOUND and sound.sample_rate
        self._pcm = _Pcm(sound.codec_context) if sound and not copies_sound else None
        self._file: Any = None
        self._picture_out: Any = None
        self._sound_out: Any = None
        self._start_s = 0.0

    def add_packet(self, packet: Packet) -> None:
        is_sound = packet.stream is self._sound
        if packet.pts is None or not (
            is_sound or (self._copies and packet.stream is self._picture)
        ):
            return
        time_s = float(packet.pts * packet.time_base)
        with self._writing():
            if self._is_due(time_s):
                if is_sound and self._picture is None:
                    self._begin(time_s)
                    self._add_sound()
                elif not is_sound and packet.is_keyframe:
                    self._begin_copy(time_s, packet)
            if self._file is None or time_s < self._start_s:
                return
            shift = round(self._start_s / packet.time_base)
            content = self._pcm.convert(packet) if is_sound and self._pcm else bytes(packet)
            if not content:
                return
            copy = av.Packet(content)
            copy.stream = self._sound_out if is_sound else self._picture_out
            copy.time_base, copy.is_keyframe = packet.time_base, packet.is_keyframe
            copy.pts = packet.pts - shift
            copy.dts = None if packet.dts is None else packet.dts - shift
            with suppress(*_DAMAGE):
                self._file.mux(copy)

    def add_look(self, look: Look) -> None:
        if self._copies:
            return
        frame = av.VideoFrame.from_image(look.picture.image(ENCODED_SIDE))
        with self._writing():
            if self._is_due(look.time_s):
                self._begin(look.time_s)
                options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "28", "g": "8"}
                self._picture_out = self._file.add_stream("libx264", round(1 / LOOK_S), options)
                codec = self._picture_out.codec_context
                codec.width, codec.height = (n + n % 2 for n in (frame.width, frame.height))
                self._add_sound()
            frame.pts = round((look.time_s - self._start_s) / LOOK_S)
            frame.time_base = Fraction(LOOK_S)
            self._file.mux(self._picture_out.encode(frame))

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            with self._writing(), suppress(*_DAMAGE):
                file.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, av.FFmpegError) as error:
            raise StoreError(
                f"Cannot write the recording in {self._folder}: {error.strerror}. "
                "Free some space, lower retention_gb, or watch with --no-record."
            ) from error

    def _is_due(self, time_s: float) -> bool:
        return self._file is None or time_s - self._start_s >= SEGMENT_S

    def _begin(self, time_s: float) -> None:
        self.close()
        self._folder.mkdir(parents=True, exist_ok=True)
        self._start_s = time_s
        options = {"live": "1", "cluster_time_limit": "1000", "flush_packets": "1"}
        self._file = av.open(f"file:{self._path}", "w", options=options)

    @property
    def _path(self) -> Path:
        return self._folder / f"{max(self._start_s, 0):013.3f}.mkv"

    def _begin_copy(self, time_s: float, keyframe: Packet) -> None:
        self._begin(time_s)
        bare = _BARE_FORMATS.get(keyframe.stream.codec_context.name)
        try:
            if self._is_described or bare is None:
                self._picture_out = self._file.add_stream_from_template(keyframe.stream)
            else:
                with av.open(io.BytesIO(bytes(keyframe)), "r", format=bare) as alone:
                    template = alone.streams.video[0]
                    if not template.codec_context.width:
                        template = keyframe.stream
                    self._picture_out = self._file.add_stream_from_template(template)
            self._add_sound()
            self._file.start_encoding()
        except (*_DAMAGE, ValueError):
            logger.warning("The picture cannot be copied, so it is recorded at a lower rate.")
            self.close()
            self._path.unlink(missing_ok=True)
            self._copies = False

    def _add_sound(self) -> None:
        if self._pcm:
            self._sound_out = self._file.add_stream("pcm_s16le", self._pcm.rate, layout="mono")
        elif self._sound:
            self._sound_out = self._file.add_stream_from_template(self._sound)


class _Pcm:
    """Turns sound that Matroska refuses, such as a camera's G.711, into plain samples."""

    def __init__(self, source: Any) -> None:
        self.rate = min(source.sample_rate or SAMPLE_RATE, SAMPLE_RATE)
        self._resampler = av.AudioResampler("s16", "mono", self.rate)
        self._decoder: Any = av.CodecContext.create(source.name, "r")
        self._decoder.extradata = source.extradata
        if source.sample_rate:
            self._decoder.sample_rate, self._decoder.layout = source.sample_rate, source.layout
        if "g726" in source.name:  # it has four rates, and its packets do not tell which
            bits = (source.bit_rate or 32_000) // self.rate
            self._decoder.options = {"bits_per_coded_sample": str(bits)}
        self._has_failed = False

    def convert(self, packet: Packet) -> bytes:
        try:
            frames = self._decoder.decode(av.Packet(bytes(packet)))
            parts = [part for frame in frames for part in self._resampler.resample(frame)]
        except (av.FFmpegError, ValueError):
            if not self._has_failed:
                logger.warning("Some of the stream's sound cannot be decoded for the recording.")
            self._has_failed = True
            return b""
        return b"".join(part.to_ndarray().tobytes() for part in parts)
