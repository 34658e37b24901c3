"""A rolling recording of a stream, in short files that a crash leaves playable."""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av

from scrubjay.media.decode import LOOK_S, Look, Packet

SEGMENT_S = 60.0
ENCODED_SIDE = 1280
_COMPRESSED = {"h264", "hevc", "av1", "vp8", "vp9", "mpeg4", "mpeg2video"}
_SOUND = {"aac", "mp3", "mp2", "opus", "ac3", "flac", "pcm_alaw", "pcm_mulaw", "pcm_s16le"}


class Recorder:
    """Copies a compressed stream's packets as they are. Anything else is encoded from looks."""

    def __init__(self, folder: Path, picture: av.VideoStream | None, sound: Any = None) -> None:
        self._folder = folder
        self.copies = picture is not None and picture.codec_context.name in _COMPRESSED
        self._inputs = [picture] if self.copies else []
        if (
            sound is not None
            and sound.codec_context.name in _SOUND
            and (self.copies or not picture)
        ):
            self._inputs.append(sound)
        self._file: Any = None
        self._outputs: list[Any] = []
        self._start_s = 0.0

    def add_packet(self, packet: Packet) -> None:
        if packet.stream not in self._inputs or packet.pts is None:
            return
        time_s = float(packet.pts * packet.time_base)
        if packet.stream is self._inputs[0] and packet.is_keyframe and self._is_due(time_s):
            self._begin(time_s)
            self._outputs = [self._file.add_stream_from_template(s) for s in self._inputs]
        if self._file is None or time_s < self._start_s:
            return
        shift = round(self._start_s / packet.time_base)
        copy = av.Packet(bytes(packet))
        copy.stream = self._outputs[self._inputs.index(packet.stream)]
        copy.time_base, copy.is_keyframe = packet.time_base, packet.is_keyframe
        copy.pts = packet.pts - shift
        copy.dts = None if packet.dts is None else packet.dts - shift
        with suppress(av.ArgumentError, av.InvalidDataError):  # a damaged packet; disk errors raise
            self._file.mux(copy)

    def add_look(self, look: Look) -> None:
        if self._inputs:
            return
        frame = av.VideoFrame.from_image(look.picture.image(ENCODED_SIDE))
        if self._is_due(look.time_s):
            self._begin(look.time_s)
            options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "28", "g": "8"}
            stream = self._file.add_stream("libx264", round(1 / LOOK_S), options)
            codec = stream.codec_context
            codec.width, codec.height = (side + side % 2 for side in (frame.width, frame.height))
            self._outputs = [stream]
        frame.pts = round((look.time_s - self._start_s) / LOOK_S)
        frame.time_base = Fraction(LOOK_S)
        self._file.mux(self._outputs[0].encode(frame))

    def close(self) -> None:
        if self._file is not None:
            with suppress(av.ArgumentError, av.InvalidDataError):
                self._file.close()
            self._file = None

    def _is_due(self, time_s: float) -> bool:
        return self._file is None or time_s - self._start_s >= SEGMENT_S

    def _begin(self, time_s: float) -> None:
        self.close()
        self._folder.mkdir(parents=True, exist_ok=True)
        self._start_s = time_s
        options = {"live": "1", "cluster_time_limit": "1000", "flush_packets": "1"}
        self._file = av.open(
            f"file:{self._folder}/{max(time_s, 0):013.3f}.mkv", "w", options=options
        )
