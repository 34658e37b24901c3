"""Putting a picture and a sound that came apart into one file, without encoding them again."""

import heapq
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Stream

from scrubjay.errors import MediaError
from scrubjay.media.container import open_file

MAX_STEP_S = 10  # a longer step in a transport stream's clock is a splice, as at an advertisement
_FIT_MP4 = {"h264", "hevc", "av1", "vp9", "aac", "mp3", "ac3", "eac3", "opus"}
_WITHOUT_CLOCK = ("aac", "mp3", "ac3", "eac3")  # bare sound, which starts when the picture does


def has_sound(path: Path) -> bool:
    with open_file(path) as container:
        return bool(container.streams.audio)


def join(picture: Path, sound: Path, target: Path) -> Path:
    """Returns the target with the suffix of a container that can hold both."""
    with open_file(picture) as seen, open_file(sound) as heard:
        if not (seen.streams.video and heard.streams.audio):
            raise MediaError(f"The picture or the sound of {target.stem} is missing.")
        video, audio = seen.streams.video[0], heard.streams.audio[0]
        codecs = {s.codec_context and s.codec_context.codec.canonical_name for s in (video, audio)}
        target = target.with_suffix(".mp4" if codecs <= _FIT_MP4 else ".mkv")
        starts_s = [(s.start_time or 0) * (s.time_base or Fraction()) for s in (video, audio)]
        if heard.format.name not in _WITHOUT_CLOCK:
            starts_s = [min(starts_s)] * 2
        try:
            with av.open(f"file:{target}", "w") as output:
                copies = [output.add_stream_from_template(s, opaque=True) for s in (video, audio)]
                tracks = map(_packets, (seen, heard), (video, audio), copies, starts_s)
                for _, packet in heapq.merge(*tracks, key=lambda timed: timed[0]):
                    output.mux(packet)
        except (av.FFmpegError, ValueError) as error:
            raise MediaError(f"Cannot join {target.stem} to its sound: {error}") from error
    return target


def _packets(
    container: InputContainer, stream: Stream, copy: Stream, start_s: Fraction
) -> Iterator[tuple[Fraction, "av.Packet[Stream]"]]:
    """Each with its decoding time in seconds, which never goes back."""
    tick_s = stream.time_base or Fraction(1, av.time_base)
    shift, last, step = -round(start_s / tick_s), None, 1
    spliced = container.format.name == "mpegts"
    for packet in container.demux(stream):
        if not packet.size:
            continue
        if packet.dts is not None:
            if last is not None:
                gap = packet.dts + shift - last
                if gap <= 0 or (spliced and gap * tick_s > MAX_STEP_S):
                    shift += (step if gap else 1) - gap
                else:
                    step = gap
            packet.dts = last = packet.dts + shift
        if packet.pts is not None:
            packet.pts += shift
        packet.stream = copy
        yield (last or 0) * tick_s, packet
