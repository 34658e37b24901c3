"""Videos for the benchmarks, cut or re-encoded from a given one."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import av
from PIL import Image, ImageDraw, ImageFont


def excerpt(source: Path, target: Path, start_s: float, length_s: float, repeats: int = 1) -> float:
    """Copies packets from the first keyframe after `start_s`, and returns that keyframe's time."""
    with av.open(str(target), "w") as out:
        with av.open(str(source)) as file:
            streams = [out.add_stream_from_template(stream) for stream in file.streams]
        for repeat in range(repeats):
            first_s = None
            with av.open(str(source)) as file:
                for packet in (packet for packet in file.demux() if packet.size):
                    time_s = float(packet.dts * packet.time_base)
                    keyframe = packet.stream.type == "video" and packet.is_keyframe
                    if first_s is None and keyframe and time_s >= start_s - 0.5:
                        first_s = time_s
                    if first_s is not None and first_s <= time_s < first_s + length_s - 0.2:
                        shift = round((repeat * length_s - first_s) / packet.time_base)
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        packet.stream = streams[packet.stream.index]
                        out.mux(packet)
    return first_s


def encode(target: Path, frames: Iterable[av.VideoFrame], size, rate: int, codec="libx264") -> Path:
    options = {"preset": "ultrafast" if codec == "libx265" else "superfast"}
    with av.open(str(target), "w") as out:
        stream = out.add_stream(codec, rate, options | {"x265-params": "log-level=none"})
        stream.width, stream.height = size
        for number, frame in enumerate(frames):
            frame.pts, frame.time_base = number, 1 / stream.codec_context.framerate
            out.mux(stream.encode(frame))
        out.mux(stream.encode())
    return target


def frames_of(source: Path, count: int, every: int = 1) -> Iterator[av.VideoFrame]:
    with av.open(str(source)) as file:
        yield from islice(file.decode(video=0), 0, count * every, every)


def scrolling_log(seconds: int, rate: int) -> Iterator[av.VideoFrame]:
    """A 1080p terminal of forty lines that gains one a second."""
    font = ImageFont.load_default(20)
    for second in range(seconds):
        image = Image.new("RGB", (1920, 1080), "#101418")
        for row, n in enumerate(range(second, second + 40)):
            line = f"{n:04} worker-{n * 7 % 13} finished job {n * 7919 % 100000} in "
            line += f"{n * 37 % 900} ms, and wrote shard {n * 31 % 64}"
            ImageDraw.Draw(image).text((30, 14 + 26 * row), line, "#d8dee9", font)
        yield from [av.VideoFrame.from_image(image).reformat(format="yuv420p")] * rate
