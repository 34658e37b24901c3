"""The sound, transports, logins and certificates that real cameras have."""

import hashlib
import re
import socket
import ssl
import threading
from contextlib import closing, contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import av
import numpy as np
import pytest

from scrubjay.errors import InputError, MediaError, StoreError
from scrubjay.library import pages
from scrubjay.live.sources import Connection
from scrubjay.media.decode import Look
from scrubjay.media.streams import Address, StreamError
from tests.footage import free_port, handling, sign, write

LIVE = {"video_options": {"bf": "0", "g": "4"}}


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write(tmp_path_factory.mktemp("video") / "v.mp4", [(30, sign("x"))], **LIVE)


def received(source, until_s=0.5, recording=None, **options):
    """How far the picture gets, reading no further than `until_s`."""
    address, reached_s = Address.parse(str(source), **options), 0
    with closing(Connection(address, threading.Event(), audio=True)) as connection:
        connection.begin(0.0, recording, realtime=False)
        for item in connection.read(0.0, sound=True):
            if isinstance(item, Look) and (reached_s := item.time_s) >= until_s:
                break
        if connection.failure and connection.failure.cause != "the stream ended":
            raise connection.failure
    return reached_s


@contextmanager
def https(folder, pem):
    class Files(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path != "/moved/away":
                return super().do_GET()
            self.send_response(302)
            self.send_header("Location", "/live.m3u8")
            return self.end_headers()

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder)) as web:
        web.socket = context.wrap_socket(web.socket, server_side=True)
        threading.Thread(target=web.serve_forever, args=[0.02], daemon=True).start()
        yield f"https://localhost:{web.server_port}"
        web.shutdown()


@pytest.mark.parametrize("codec", ["pcm_alaw", "pcm_mulaw", "pcm_s16be"])
def test_a_cameras_sound_is_recorded(server, publishing, tmp_path, codec):
    tone = 0.5 * np.sin(np.arange(160_000, dtype=np.float32) / 6)
    whole = write(tmp_path / "whole.nut", [(10, sign("x"))], tone, audio_codec=codec, **LIVE)
    with av.open(str(whole)) as source, av.open(str(tmp_path / "v.mov"), "w") as out:
        picture = out.add_stream_from_template(source.streams.video[0])
        sound = out.add_stream(codec, 8000, layout="mono")
        for packet in source.demux(video=0):
            if packet.size:
                packet.stream = picture
                out.mux(packet)
        for i in range(500):
            frame = av.AudioFrame.from_ndarray(tone[None, i * 160 : i * 160 + 160], "flt", "mono")
            frame.sample_rate, frame.pts = 8000, i * 160
            out.mux(sound.encode(frame))
    with publishing(tmp_path / "v.mov", "open"):
        received(f"rtsp://127.0.0.1:{server.rtsp}/open", 1.5, tmp_path / "kept")
    with av.open(str(next((tmp_path / "kept").iterdir()))) as kept:
        samples = np.concatenate([frame.to_ndarray()[0] for frame in kept.decode(audio=0)])
    assert len(samples) > 4000
    assert np.abs(samples).max() / 2**15 == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("codec", ["libx264", "libx265", "mpeg2video"])
def test_a_transport_stream_joined_between_keyframes_is_recorded(tmp_path, codec):
    options = {"g": "200", "bf": "0", "sc_threshold": "1000000000" if "mpeg" in codec else "0"}
    shots = [(12, sign("x", size=(160, 96)))]
    whole = write(tmp_path / "a.ts", shots, rate=25, codec=codec, video_options=options)
    with av.open(str(whole)) as source:
        packets = [packet for packet in source.demux() if packet.size][10:]
    joined = packets[0].pos
    playable = len(packets) - [packet.is_keyframe for packet in packets].index(True)
    content = whole.read_bytes()[joined:]

    class Live(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", len(content))
            self.end_headers()
            self.wfile.write(content)

    with handling(Live) as web:
        received(f"http://127.0.0.1:{web.server_port}/live", 99, tmp_path / "kept")
    with av.open(str(next((tmp_path / "kept").iterdir()))) as kept:
        widths = [frame.width for frame in kept.decode(video=0)]
    assert (set(widths), len(widths)) == ({160}, pytest.approx(playable, abs=4))


def test_a_camera_that_has_only_udp_is_watched(mediamtx, publishing, video):
    first = free_port() // 2 * 2
    names = ("rtp", "rtcp", "srtp", "srtcp")
    ports = "".join(f"\n{name}Address: 127.0.0.1:{first + i}" for i, name in enumerate(names))
    with mediamtx(f"rtspTransports: [udp]{ports}") as udp, publishing(video, "open", udp, "udp"):
        assert received(f"rtsp://127.0.0.1:{udp.rtsp}/open") >= 0.5


@pytest.mark.parametrize("scheme", ["rtsps", "rtmps"])
def test_tls_takes_the_systems_roots_or_the_cameras_own_certificate(
    server, publishing, video, self_signed, monkeypatch, scheme
):
    port = getattr(server, scheme)
    with publishing(video, "open"):
        for wrong in (None, self_signed("localhost")):
            with pytest.raises(StreamError, match=r"not trusted.*camera_certificate"):
                received(f"{scheme}://localhost:{port}/open", certificate=wrong)
        assert received(f"{scheme}://127.0.0.1:{port}/open", certificate=server.pem) >= 0.5
        monkeypatch.setenv("SSL_CERT_FILE", str(server.pem))
        assert received(f"{scheme}://localhost:{port}/open") >= 0.5
        with pytest.raises(InputError, match="holds no PEM certificate"):
            received(f"{scheme}://localhost:{port}/open", certificate=video)


@pytest.mark.parametrize(
    "options",
    [{}, {"hls_segment_type": "fmp4"}, {"hls_enc": "1", "hls_enc_key": "0123456789abcdef"}],
)
def test_every_part_of_an_hls_stream_has_its_certificate_checked(tmp_path, self_signed, options):
    playlist, pem = tmp_path / "live.m3u8", self_signed("localhost")
    write(playlist, [(3, sign("x"))], options={"hls_time": "1"} | options, **LIVE)
    playlist.write_text(playlist.read_text().replace(f"file:{tmp_path}/", ""))
    gaps = int(options.get("hls_segment_type") == "fmp4")  # as low-latency servers list them
    with https(tmp_path, pem) as good, https(tmp_path, self_signed("localhost")) as impostor:
        playlist.write_text(
            playlist.read_text().replace("#EXTINF", "#EXTINF:1,\ngap.mp4\n#EXTINF", gaps)
        )
        for path in ("live.m3u8", "moved/away"):
            assert received(f"{good}/{path}", 99, certificate=pem) == 2.75
        playlist.write_text(playlist.read_text().replace("\nlive", f"\n{impostor}/live"))
        with pytest.raises(StreamError, match="not trusted" if "hls_enc" not in options else None):
            received(f"{good}/live.m3u8", 99, certificate=pem)


CHALLENGE = 'Digest realm="cam", nonce="n0nce", qop="auth", algorithm=SHA-256'


def is_signed(method, request):
    def sha(*parts):
        return hashlib.sha256(":".join(parts).encode()).hexdigest()

    got = dict(re.findall(r'(\w+)="?([^",\r\n]*)', request))
    return "response" in got and got["response"] == sha(
        sha("admin", "cam", "12/p@ss"),
        *("n0nce", got["nc"], got["cnonce"], "auth"),
        sha(method, got["uri"]),
    )


def test_an_rtsp_camera_that_asks_for_sha_256_is_logged_in_to(server, publishing, video):
    def copy(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)

    def guard(client):
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", server.rtsp)) as up:
            threading.Thread(target=copy, args=(up, client), daemon=True).start()
            while data := client.recv(65536):
                text = data.decode("latin-1")
                if text[0] == "$" or is_signed(text.split()[0], text):
                    up.sendall(re.sub(rb"Authorization: .*\n", b"", data))
                else:
                    number = re.search(r"CSeq: \d+", text)[0]
                    refusal = f"RTSP/1.0 401 No\r\n{number}\r\nWWW-Authenticate: {CHALLENGE}"
                    client.sendall(f"{refusal}\r\n\r\n".encode())

    def accept(camera):
        with suppress(OSError):
            while True:
                threading.Thread(target=guard, args=[camera.accept()[0]], daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as camera, publishing(video, "open"):
        threading.Thread(target=accept, args=[camera], daemon=True).start()
        place = f"127.0.0.1:{camera.getsockname()[1]}/open"
        assert received(f"rtsp://admin:12/p@ss@{place}") >= 0.5
        with pytest.raises(StreamError, match="wrong password"):
            received(f"rtsp://admin:other@{place}")


def test_an_http_camera_that_asks_for_sha_256_is_logged_in_to(tmp_path):
    content = write(tmp_path / "v.ts", [(2, sign("x"))], **LIVE).read_bytes()

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            admitted = is_signed("GET", self.headers.get("Authorization", ""))
            self.send_response(200 if admitted else 401)
            self.send_header("WWW-Authenticate", CHALLENGE)
            self.end_headers()
            self.wfile.write(content if admitted else b"")

    with handling(Camera) as web:
        assert received(f"http://admin:12/p@ss@127.0.0.1:{web.server_port}/v", 1) == 1


def test_a_live_page_is_looked_up_at_each_connection(tmp_path, monkeypatch):
    content, asked = write(tmp_path / "v.ts", [(2, sign("x"))], **LIVE).read_bytes(), []

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            is_media = self.path == f"/{len(asked)}.ts" and self.headers["X-Key"] == "k"
            self.send_response(200)
            self.send_header("Content-Type", "video/mp2t" if is_media else "text/html")
            self.end_headers()
            self.wfile.write(content if is_media else b"<!doctype html><p>Hello")

    def live_stream(address):
        asked.append(address)
        return (f"{site}/{len(asked)}.ts", {"X-Key": "k"}) if "live" in address else None

    monkeypatch.setattr(pages, "live_stream", live_stream)
    with handling(Site) as web:
        site = f"http://127.0.0.1:{web.server_port}"
        assert [received(f"{site}/@me/live"), received(f"{site}/@me/live")] == [0.5, 0.5]
        assert asked == [f"{site}/@me/live"] * 2
        with pytest.raises(StreamError, match="it is a web page"):
            received(f"{site}/about")


def test_a_full_disk_is_named(tmp_path, video):
    (kept := tmp_path / "kept").mkdir()
    (kept / "000000000.000.mkv").symlink_to("/dev/full")
    with pytest.raises(StoreError, match=r"No space left.*--no-record"):
        received(video, 99, kept)


def test_a_password_of_digits_and_a_slash_is_no_port():
    address = Address.parse("rtsp://admin:1234/ab@host")
    assert (address.label, address.name[:5]) == ("rtsp://host", "host-")
    assert address.target == "rtsp://admin:1234%2Fab@host"


def test_srt_is_refused_with_a_way_round():
    with pytest.raises(MediaError, match="without SRT"):
        Address.parse("srt://127.0.0.1:9000")
