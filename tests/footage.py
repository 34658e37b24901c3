"""Small real media files, made from drawn signs and the demo's photographs and voice."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cache
from http.server import ThreadingHTTPServer
from itertools import cycle
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scrubjay import Settings
from scrubjay.index import catalog
from scrubjay.index.store import Store
from scrubjay.media.subtitles import Cue, write_subtitles

ROOT = Path(__file__).parent.parent
DEMO = ROOT / "evals" / "demo" / "demo.mp4"
SIZE = (640, 360)
RATE = 16_000
PHOTOS = {"astronaut": 7, "cat": 13, "coffee": 27, "galaxies": 31.5, "rocket": 34}
SENTENCES = {
    "gallery": (5.5, 10.5),
    "shop": (11.5, 15.5),
    "garden": (25.5, 30),
    "ticket": (32.5, 36.5),
}


def sign(text, colour="navy", size=SIZE, font=48):
    image = Image.new("RGB", size, colour)
    ImageDraw.Draw(image).text(
        (40, 60), text, "white", ImageFont.load_default(font), spacing=font // 2
    )
    return image


@cache
def photo(name):
    with av.open(str(DEMO)) as file:
        frame = next(frame for frame in file.decode(video=0) if frame.time >= PHOTOS[name])
        return frame.to_image().resize(SIZE)


@cache
def voice(name):
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(str(DEMO)) as file:
        parts = [out.to_ndarray()[0] for f in file.decode(audio=0) for out in resampler.resample(f)]
    start_s, end_s = SENTENCES[name]
    return np.concatenate(parts)[int(start_s * RATE) : int(end_s * RATE)]


def soundtrack(length_s, *placed):
    """Silence, with each (time, sentence) in place."""
    samples = np.zeros(int(length_s * RATE), np.float32)
    for start_s, name in placed:
        at = int(start_s * RATE)
        samples[at : at + len(voice(name))] = voice(name)[: len(samples) - at]
    return samples


def write(
    path,
    shots=(),
    sound=None,
    *,
    rate=8,
    codec="libx264",
    video_options=None,
    options=None,
    start_s=0,
    sound_start_s=0,
    prepare=lambda stream: None,
    audio_codec="aac",
    form=None,
):
    """`shots` are (seconds, image). `sound` is samples, or a row of them for each channel."""
    with av.open(f"file:{path}", "w", format=form, options=options or {}) as file:
        if shots:
            quick = {"preset": "veryfast", "g": "12"} if codec == "libx264" else {}
            video = file.add_stream(codec, rate, quick | (video_options or {}))
            video.width, video.height = shots[0][1].size
            prepare(video)
        if sound is not None:
            channels = np.atleast_2d(sound)
            layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(channels)]
            audio = file.add_stream(audio_codec, RATE, layout=layout)
        packets, count = [], round(start_s * rate)
        for seconds, image in shots:
            frame = av.VideoFrame.from_image(image).reformat(format=video.pix_fmt)
            for _ in range(round(seconds * rate)):
                frame.pts, frame.time_base, count = count, Fraction(1, rate), count + 1
                packets += video.encode(frame)
        if shots:
            packets += video.encode()
        if sound is not None:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(channels), "fltp", layout)
            frame.sample_rate, frame.time_base = RATE, Fraction(1, RATE)
            frame.pts = round((start_s + sound_start_s) * RATE)
            packets += audio.encode(frame) + audio.encode()
        file.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def open_store(video):
    home = Settings().home
    key = catalog.known_stream(home, str(video)) or catalog.file_key(home, Path(video))
    return Store(catalog.index_path(home, key))


def spans(records):
    return [(round(r.start_s), round(r.end_s), r.text) for r in records]


def command(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "scrubjay", *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=300,
        **options,
    )


@contextmanager
def interruptible(*arguments, **options):
    """The command, with Ctrl-C heeded though the tests run in the background, where it is not."""
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from scrubjay.cli import main; main()"
    )
    program = [sys.executable, "-c", code, *map(str, arguments)]
    with subprocess.Popen(program, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


# Each process has its own, below those that the system may give to any connection at any moment.
_PORTS = cycle(range(20_000 + os.getpid() % 60 * 200, 32_000)[:200])


def free_port():
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := next(_PORTS))):
            return port


def eventually(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def talk(path, shots, lines=(), **options):
    """A video with subtitles for its words, one line every three seconds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    cues = [Cue(3 * i + 0.2, 3 * i + 2.8, line) for i, line in enumerate(lines)]
    if cues:
        path.with_suffix(".srt").write_text(write_subtitles(cues, "srt"), encoding="utf-8")
    return write(path, shots, rate=2, **options)


@contextmanager
def serving(port, *arguments, **options):
    """A program that listens on loopback, for as long as the block lasts."""
    program = Path(sys.executable).parent / arguments[0]
    process = subprocess.Popen(
        [program, *map(str, arguments[1:])], start_new_session=True, **options
    )
    try:
        eventually(lambda: process.poll() is not None or listening(port), 120)
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def handling(handler):
    """An HTTP server on loopback, in this process."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@cache
def yard():
    """An empty, fixed scene with some detail."""
    grain = np.random.default_rng(0).integers(95, 125, (18, 32, 1), np.uint8).repeat(3, axis=2)
    return Image.fromarray(grain).resize(SIZE)


def crossing(name, seconds, from_x, to_x, rate=4):
    """Shots of a photograph's subject moving across the yard. At 0 and 1 it is just out of view."""
    figure = photo(name).crop((170, 0, 470, 360)).resize((200, 240))
    shots = []
    for x in np.linspace(from_x, to_x, round(seconds * rate)):
        image = yard().copy()
        image.paste(figure, (round(x * (SIZE[0] + figure.width)) - figure.width, 80))
        shots.append((1 / rate, image))
    return shots


def visits():
    """A person crosses to the right from 3 s to 15 s, standing for 8 s; a cat goes left from 21 s."""
    stand = (8, crossing("astronaut", 1, 0.5, 0.5)[0][1])
    person = [*crossing("astronaut", 2, 0, 0.5), stand, *crossing("astronaut", 2, 0.5, 1)]
    return [(3, yard()), *person, (6, yard()), *crossing("cat", 4, 1, 0), (9, yard())]
