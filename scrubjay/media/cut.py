"""Parts of files, joined into one MP4 that any player takes. Cuts are exact, so it re-encodes."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from PIL import Image, ImageOps

from scrubjay.clock import format_time
from scrubjay.errors import InputError, MediaError
from scrubjay.media.container import open_file, playable_streams
from scrubjay.media.decode import Decoder
from scrubjay.media.picture import Picture
from scrubjay.media.seeking import decoder_near
from scrubjay.media.timeline import MAX_SKEW_S
from scrubjay.records import Span

MAX_SIDE = 1920
RATE = 48_000
TICK = Fraction(1, 1000)
DRIFT_S = 0.1
_CLIP = {"preset": "veryfast", "crf": "21"}
_SEGMENT = {"preset": "ultrafast", "crf": "23", "tune": "zerolatency"}


def cut(pieces: Sequence[tuple[Path, Span]], target: Path, *, is_segment: bool = False) -> None:
    """A segment is for a player that joins it to others as it plays, and is made in haste."""
    if target.exists() and any(target.samefile(path) for path, _ in pieces):
        raise InputError(f"{target} is the video itself. Choose another name for the clip.")
    draft = target.with_name(f".{target.name}.partial")
    layout = "frag_keyframe+empty_moov+default_base_moof" if is_segment else "faststart"
    try:
        with av.open(f"file:{draft}", "w", "mp4", options={"movflags": layout}) as file:
            writer = _Writer(file, pieces, _SEGMENT if is_segment else _CLIP)
            for path, span in pieces:
                writer.add(path, span)
            writer.flush()
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from error
    finally:
        if draft.exists():
            draft.unlink()


class _Writer:
    def __init__(
        self, file: Any, pieces: Sequence[tuple[Path, Span]], encoding: dict[str, str]
    ) -> None:
        self._file = file
        self._end_s = 0.0  # of what has been written
        self._samples, self._tick = 0, -1
        self._audio = file.add_stream("aac", RATE, layout="stereo")
        self._video: Any = None
        if size := next(filter(None, (_shape(path) for path, _ in pieces)), None):
            self._video = file.add_stream("libx264", 30, encoding)
            self._video.width, self._video.height = (side + side % 2 for side in size)
            self._video.codec_context.time_base = TICK

    def add(self, path: Path, span: Span) -> None:
        shift_s, shown = self._end_s - span.start_s, None
        # A muxer may put a moment's sound well before its picture.
        with decoder_near(path, span.start_s - MAX_SKEW_S, None) as decoder:
            for time_s, item in decoder.between(span, RATE):
                if isinstance(item, Picture):
                    self._show(shown := item, time_s + shift_s)
                else:
                    self._be_silent_until(time_s + shift_s, DRIFT_S)
                    self._play(np.ascontiguousarray(item))
        if decoder.end_s <= span.start_s:
            raise MediaError(
                f"{path} ends at {format_time(decoder.end_s)}, before {format_time(span.start_s)}."
            )
        self._end_s = min(span.end_s, decoder.end_s) + shift_s
        self._be_silent_until(self._end_s, 0)
        if shown:  # a still picture has no later frame to end it
            self._show(shown, self._end_s - 0.02)

    def flush(self) -> None:
        for stream in filter(None, (self._video, self._audio)):
            self._file.mux(stream.encode())

    def _show(self, picture: Picture, time_s: float) -> None:
        if (tick := round(time_s / TICK)) <= self._tick:
            return
        size = self._video.width, self._video.height
        frame = picture.frame
        if not (picture.is_plain and (frame.width, frame.height) == size):
            image = picture.image(MAX_SIDE)
            frame = av.VideoFrame.from_image(ImageOps.pad(image, size, Image.Resampling.BILINEAR))
        frame.pts, frame.time_base, frame.pict_type = tick, TICK, av.video.frame.PictureType.NONE
        self._tick = tick
        self._file.mux(self._video.encode(frame))

    def _be_silent_until(self, time_s: float, tolerance_s: float) -> None:
        if round(time_s * RATE) - self._samples > tolerance_s * RATE:
            while (missing := round(time_s * RATE) - self._samples) > 0:
                self._play(np.zeros((2, min(missing, RATE)), np.float32))

    def _play(self, samples: Any) -> None:
        frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
        frame.sample_rate, frame.pts, frame.time_base = RATE, self._samples, Fraction(1, RATE)
        self._samples += samples.shape[1]
        self._file.mux(self._audio.encode(frame))


def _shape(path: Path) -> tuple[int, int] | None:
    """As a player shows it. Only a decoded frame knows its rotation."""
    with open_file(path) as container:
        if playable_streams(container, str(path))[0] is None:
            return None
        looks = Decoder(container, str(path)).read(0.0, sound=False)
        return next(
            (look[1].image(MAX_SIDE).size for look in looks if isinstance(look[1], Picture)), None
        )
