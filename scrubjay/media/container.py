"""Opening a file safely, and choosing the streams that a player would."""

from pathlib import Path
from typing import Any, TypeVar

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from scrubjay.clock import format_time
from scrubjay.errors import MediaError

MAX_PIXELS = 8192 * 8192
MAX_DURATION_S = 7 * 24 * 3600

# Formats that hold their own data. Playlists and scripts (hls, dash, concat, image2...) would
# make the decoder open other files or addresses.
_SELF_CONTAINED = (
    "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,nut,rm,wtv,dhav,ivf,obu,yuv4mpegpipe,"
    "h264,hevc,mpegvideo,m4v,mjpeg,gif,apng,mp3,wav,w64,flac,aac,ac3,eac3,aiff,caf,amr,au,wv"
)
# PyAV 18 fails on tags that are not UTF-8 unless told otherwise; 19 dropped the argument.
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}

S = TypeVar("S", bound=Stream)


def open_input(source: Any, options: dict[str, str], **arguments: Any) -> InputContainer:
    options = {"max_pixels": str(MAX_PIXELS), **options}
    return av.open(source, "r", options=options, **_LENIENT_TAGS, **arguments)


def local_options() -> dict[str, str]:
    return {"format_whitelist": _SELF_CONTAINED, "protocol_whitelist": "file"}


def open_file(path: Path) -> InputContainer:
    try:
        return open_input(f"file:{path.absolute()}", local_options())
    except av.FFmpegError as error:
        raise MediaError(f"Cannot read {path}: {_diagnose(path, error)}") from error


def probe(path: Path) -> float | None:
    """Checks that a file can be played, and gives the duration that its header claims."""
    with open_file(path) as container:
        playable_streams(container, str(path))
        duration_s = container.duration / av.time_base if container.duration else None
        # A transport stream's duration is a guess from its first and last timestamps.
        if container.format.name in ("mpegts", "mpeg") and (duration_s or 0) > 24 * 3600:
            duration_s = None
        check_duration(duration_s or 0, str(path))
        return duration_s


def check_duration(duration_s: float, name: str) -> None:
    if duration_s > MAX_DURATION_S:
        raise MediaError(
            f"{name} runs to {format_time(duration_s)}; the limit is "
            f"{MAX_DURATION_S // 3600} hours. Split it into parts."
        )


def playable_streams(
    container: InputContainer, name: str
) -> tuple[av.VideoStream | None, av.AudioStream | None]:
    moving = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    picture = preferred(moving)
    sound = preferred([s for s in container.streams.audio if s.codec_context is not None])
    if picture is None and sound is None:
        raise MediaError(f"{name} has no picture or sound that can be decoded: unknown codec.")
    if picture is not None:
        if picture.codec_context is None:
            raise MediaError(f"{name} has an unknown codec. Convert it to H.264 or HEVC.")
        size = _declared_size(picture)
        if size[0] * size[1] > MAX_PIXELS:
            raise MediaError(
                f"{name} has frames of {size[0]}x{size[1]}; the limit is "
                f"{MAX_PIXELS / 1e6:.0f} megapixels (8192x8192). Scale it down."
            )
    return picture, sound


def preferred(streams: list[S]) -> S | None:
    """The stream marked as the default, or else the first."""
    return min(streams, key=lambda s: not s.disposition & Disposition.default, default=None)


def title_of(stream: Stream) -> str:
    """MP4 has no titles for streams, so programs write one as its name or its handler's."""
    tags = {key.lower(): value for key, value in stream.metadata.items()}
    return tags.get("title") or tags.get("name") or tags.get("handler_name", "")


def _declared_size(stream: av.VideoStream) -> tuple[int, int]:
    return stream.codec_context.width, stream.codec_context.height


def _diagnose(path: Path, error: av.FFmpegError) -> str:
    if isinstance(error, OSError):
        return f"{error.strerror}."
    with path.open("rb") as file:
        head = file.read(512)
    if head[4:8] == b"ftyp":
        return (
            "the MP4 has no readable index (moov atom). The recording or copy stopped early; "
            "get the whole file, or repair it with a tool such as untrunc."
        )
    if head.lstrip().lower().startswith((b"<!doctype", b"<html")):
        return "it is a web page, not a video. Download the video itself."
    if head.lstrip().startswith((b"#EXTM3U", b"ffconcat")) or b"<MPD" in head:
        return "it is a playlist, which names other files. Give the video itself."
    return "it is not a video or audio file in a known format."
