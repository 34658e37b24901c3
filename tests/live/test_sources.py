import json
import logging
import signal
import socket
import subprocess
import threading
import traceback
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scrubjay
from scrubjay import Settings
from scrubjay.errors import MediaError
from scrubjay.media import streams
from scrubjay.media.streams import Address, StreamError
from tests.footage import (
    command,
    eventually,
    free_port,
    interruptible,
    open_store,
    photo,
    sign,
    soundtrack,
    spans,
    write,
)

ANIMALS = ["a cat", "a rocket", "a cup of coffee"]
LIVE = {"video_options": {"bf": "0", "g": "4"}}


def watch(source, **options):
    return scrubjay.watch(source, settings=Settings(without=["captioner"]), **options)


def indexed(session, track, until_s):
    return eventually(lambda: session.status.indexed_s.get(track, 0) > until_s)


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as http:
        threading.Thread(target=http.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


def test_rtsp_is_asked_live_and_reconnects_across_a_recorded_gap(
    server, publishing, tmp_path, home, caplog, models
):
    cat = write(
        tmp_path / "cat.mp4",
        [(60, photo("cat"))],
        soundtrack(60, *[(5 * i, "shop") for i in range(11)]),
        **LIVE,
    )
    rocket = write(tmp_path / "rocket.mp4", [(60, photo("rocket"))], **LIVE)
    address = f"rtsp://viewer:s3cret@word@127.0.0.1:{server.rtsp}/yard"
    caplog.set_level(logging.DEBUG)
    with publishing(cat, "yard"):
        session = watch(address, name="yard")
        indexed(session, "speech", 8)
        assert session.ask("What is there right now?", ANIMALS).text == "a cat"
    with session:
        eventually(lambda: "not found" in caplog.text)
        with publishing(rocket, "yard"):
            eventually(lambda: session.status.reconnections)
            indexed(session, "embedding", session.status.newest_s + 1)
            assert session.ask("What is there right now?", ANIMALS).text == "a rocket"
    answer = session.ask("Who will run the gift shop?")
    assert answer.text == "Patricia"
    assert any("Nothing was recorded from" in note for note in answer.notes)
    with av.open(urlsplit(answer.citations[0].media_uri).path) as recording:
        assert (len(recording.streams.audio), next(recording.decode(video=0)).width) == (1, 640)
    stored = b"".join(path.read_bytes() + bytes(path) for path in home.rglob("*") if path.is_file())
    assert b"s3cret" not in stored + caplog.text.encode() + answer.model_dump_json().encode()


def test_rtmp_without_audio_stores_no_sound(server, publishing, tmp_path, home):
    video = write(
        tmp_path / "v.mp4",
        [(60, sign("Dock 12"))],
        soundtrack(60, (0, "shop"), (5, "shop")),
        **LIVE,
    )
    with (
        publishing(video, "open"),
        watch(f"rtmp://127.0.0.1:{server.rtmp}/open", audio=False) as session,
    ):
        indexed(session, "text", 3)
    with open_store(session.name) as store:
        assert ([r.text for r in store.records("text")], store.records("speech")) == (
            ["Dock 12"],
            [],
        )
    with av.open(str(next(home.rglob("*.mkv")))) as recording:
        assert not recording.streams.audio


@pytest.mark.parametrize("name", ["live.m3u8", "live.ts"])
def test_hls_and_http_are_watched(tmp_path, name):
    write(
        tmp_path / name,
        [(2, sign("Dock 1")), (2, sign("Dock 2"))],
        options={"hls_time": "1"},
        **LIVE,
    )
    with serving(tmp_path) as address, watch(f"{address}/{name}") as session:
        assert session.wait(60)
    assert spans(scrubjay.export(session.name, "text")) == [(0, 2, "Dock 1"), (2, 4, "Dock 2")]


def test_a_growing_file_is_followed_to_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "GROWTH_S", 3.0)
    whole = write(
        tmp_path / "whole.ts", [(10, sign("Dock 1")), (10, sign("Dock 2"))], **LIVE
    ).read_bytes()
    (tmp_path / "growing.ts").write_bytes(whole[: len(whole) // 3])
    with watch(tmp_path / "growing.ts", follow=True) as session:
        indexed(session, "frames", 3)
        with (tmp_path / "growing.ts").open("ab") as file:
            file.write(whole[len(whole) // 3 :])
        assert session.wait(60)
    assert spans(scrubjay.export(session.name, "text")) == [(0, 10, "Dock 1"), (10, 20, "Dock 2")]


def test_each_failure_is_told_apart_and_keeps_the_password_back(
    server, publishing, tmp_path, monkeypatch
):
    monkeypatch.setattr(streams, "CONNECT_S", 4.0)
    unknown = write(tmp_path / "odd.avi", [(1, sign("x"))], codec="mpeg4")
    unknown.write_bytes(unknown.read_bytes().replace(b"FMP4", b"ZZZZ"))
    video = write(tmp_path / "v.mp4", [(60, sign("x"))], **LIVE)
    secret = "hunter" + "2"
    with (
        socket.create_server(("127.0.0.1", 0)) as mute,
        serving(tmp_path) as web,
        publishing(video, "locked"),
    ):
        for cause, address in {
            "connection refused": f"rtsp://viewer:{secret}@127.0.0.1:{free_port()}/a",
            "wrong password": f"rtsp://viewer:{secret}@127.0.0.1:{server.rtsp}/locked",
            "stalled": f"rtsp://viewer:{secret}@127.0.0.1:{mute.getsockname()[1]}/a",
            "unknown codec": f"{web}/odd.avi?token={secret}",
            "not found": f"{web}/{secret}.ts",
        }.items():
            with pytest.raises(StreamError, match=cause) as caught:
                watch(address)
            assert secret not in "".join(traceback.format_exception(caught.value))


@given(st.text("ab@:/#?%! 1", max_size=8))
def test_no_password_reaches_a_label_or_a_name(noise):
    address = Address.parse(f"rtsp://admin:x{noise}SECRET{noise}@camera.test:554/live?key=SECRET")
    assert address.label == "rtsp://camera.test:554"
    assert "SECRET" not in repr(address)


def test_a_missing_webcam_is_named():
    with pytest.raises(MediaError, match="Cannot watch webcam 63"):
        watch("webcam:63")


def test_the_command_answers_its_prompt_and_other_processes_and_survives_ctrl_c(tmp_path, home):
    video = write(
        tmp_path / "v.mp4", [(2, sign("The door code is 8812")), (200, photo("cat"))], rate=2
    )
    arguments = ["watch", video, "--name", "hall", "--alert", "a cat", "--json"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with interruptible(*arguments, **pipes) as process:
        alert = json.loads(process.stdout.readline())
        assert (alert["condition"], round(alert["time_s"])) == ("a cat", 2)
        print("What was the door code?", file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["text"] == "8812"
        assert scrubjay.ask("hall", "What is there now?", ANIMALS).text == "a cat"
        assert "Stop that first" in command("forget", "hall").stderr
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
        assert "Traceback" not in process.stderr.read()
    assert scrubjay.ask("hall", "What was the door code?").text == "8812"
