import datetime
import os
import shutil
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import av
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.footage import eventually, free_port, listening

CONFIG = """
logLevel: warn
rtspAddress: 127.0.0.1:{rtsp}
{transports}
rtspEncryption: optional
rtspsAddress: 127.0.0.1:{rtsps}
rtspServerKey: {pem}
rtspServerCert: {pem}
rtmpAddress: 127.0.0.1:{rtmp}
rtmpEncryption: optional
rtmpsAddress: 127.0.0.1:{rtmps}
rtmpServerKey: {pem}
rtmpServerCert: {pem}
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


@pytest.fixture(scope="session")
def self_signed(tmp_path_factory):
    def make(name):
        """A PEM file with a certificate for a name, and its key."""
        key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
        subject, day = x509.Name.from_rfc4514_string(f"CN={name}"), datetime.timedelta(1)
        builder = x509.CertificateBuilder(
            subject, subject, key.public_key(), 1, now - day, now + day
        )
        pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
        path = tmp_path_factory.mktemp("certificate") / "camera.pem"
        path.write_bytes(
            builder.sign(key, hashes.SHA256()).public_bytes(pem)
            + key.private_bytes(pem, form, serialization.NoEncryption())
        )
        return path

    return make


@pytest.fixture(scope="session")
def mediamtx(tmp_path_factory, self_signed):
    @contextmanager
    def run(transports="rtspTransports: [tcp]"):
        if not (program := shutil.which("mediamtx")):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("mediamtx is not on PATH")
        folder, pem = tmp_path_factory.mktemp("mediamtx"), self_signed("localhost")
        ports = {name: free_port() for name in ("rtsp", "rtsps", "rtmp", "rtmps")}
        config = CONFIG.format(**ports, pem=pem, transports=transports)
        (folder / "mediamtx.yml").write_text(config)
        with subprocess.Popen([program], cwd=folder) as process:
            try:
                eventually(lambda: all(map(listening, ports.values())), 10)
                yield SimpleNamespace(**ports, pem=pem)
            finally:
                process.kill()

    return run


@pytest.fixture(scope="module")
def server(mediamtx):
    """mediamtx on loopback. Reading any path but "open" takes a password."""
    with mediamtx() as running:
        yield running


@pytest.fixture
def publishing(server):
    @contextmanager
    def publish(video, path, server=server, transport="tcp"):
        """Sends a file at its own pace, until the block ends."""
        stop, started = threading.Event(), threading.Event()

        def send():
            address = f"rtsp://127.0.0.1:{server.rtsp}/{path}"
            with (
                suppress(av.FFmpegError),
                av.open(str(video)) as source,
                av.open(address, "w", format="rtsp", options={"rtsp_transport": transport}) as out,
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
