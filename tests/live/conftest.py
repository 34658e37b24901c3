import os
import shutil
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import av
import pytest

from tests.footage import eventually, free_port, listening

CONFIG = """
logLevel: warn
rtspAddress: 127.0.0.1:{rtsp}
rtspTransports: [tcp]
rtmpAddress: 127.0.0.1:{rtmp}
hls: false
webrtc: false
srt: false
authInternalUsers:
  - user: any
    permissions: [{{action: publish}}, {{action: read, path: open}}]
  - user: viewer
    pass: s3cret@word
    permissions: [{{action: read}}]
paths:
  all_others:
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """mediamtx on loopback. Reading any path but "open" takes a password."""
    if not (program := shutil.which("mediamtx")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("mediamtx is not on PATH")
    folder, ports = tmp_path_factory.mktemp("mediamtx"), {"rtsp": free_port(), "rtmp": free_port()}
    (folder / "mediamtx.yml").write_text(CONFIG.format(**ports))
    with subprocess.Popen([program], cwd=folder) as process:
        eventually(lambda: all(map(listening, ports.values())), 10)
        yield SimpleNamespace(**ports)
        process.kill()


@pytest.fixture
def publishing(server):
    @contextmanager
    def publish(video, path):
        """Sends a file at its own pace, until the block ends."""
        stop, started = threading.Event(), threading.Event()

        def send():
            address = f"rtsp://127.0.0.1:{server.rtsp}/{path}"
            with (
                suppress(av.FFmpegError),
                av.open(str(video)) as source,
                av.open(address, "w", format="rtsp", options={"rtsp_transport": "tcp"}) as out,
            ):
                streams = [out.add_stream_from_template(stream) for stream in source.streams]
                began = time.monotonic()
                for packet in (packet for packet in source.demux() if packet.size):
                    if stop.wait(began + float(packet.dts * packet.time_base) - time.monotonic()):
                        break
                    packet.stream = streams[packet.stream.index]
                    out.mux(packet)
                    started.set()

        thread = threading.Thread(target=send)
        thread.start()
        try:
            assert started.wait(10)
            yield
        finally:
            stop.set()
            thread.join()

    return publish
