"""Downloads and conversions, from a hub on loopback that can fail part-way."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from scrubjay.models.conversion import converted
from tests.footage import eventually

COMMIT = "a" * 40
FILES = {
    "config.json": b"{}",
    "model.safetensors": bytes(range(256)) * 100_000,
    "tokenizer.json": b"[]",
}
FETCH = "from scrubjay.models.hub import fetch; print(fetch('org/{}', 'vision'))"


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        if "org/model" not in path:
            return self.send_error(404)
        if "/tree/" in path:
            body = json.dumps(
                [
                    {"type": "file", "path": n, "size": len(d), "oid": hashlib.sha1(d).hexdigest()}
                    for n, d in FILES.items()
                ]
            ).encode()
        elif "/api/" in path:
            body = json.dumps(
                {"id": "org/model", "sha": COMMIT, "siblings": [{"rfilename": n} for n in FILES]}
            ).encode()
        else:
            body = FILES[path.rpartition("/")[2]]
        self.send_response(200)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET" and path.endswith(self.server.stalls_on):
            self.wfile.write(body[: len(body) // 2])
            self.server.stalled.set()
            self.server.released.wait(60)
        elif self.command == "GET":
            self.wfile.write(body)
        return None

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.stalls_on, server.stalled, server.released = (), threading.Event(), threading.Event()
        server.env = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_CACHE": str(tmp_path),
            "HF_HUB_OFFLINE": "0",
        }
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


def python(code, env=None):
    return subprocess.Popen(
        [sys.executable, "-c", code],
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json"])
def test_a_download_that_was_killed_is_finished_by_the_next(hub, tmp_path, name):
    hub.stalls_on = name
    with python(FETCH.format("model"), hub.env) as first:
        assert hub.stalled.wait(60)
        eventually(lambda: len(list(tmp_path.glob("*/snapshots/*/*"))) == 2)
        first.kill()
    hub.stalls_on = ()
    folder = tmp_path / python(FETCH.format("model"), hub.env).communicate()[0].strip()
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == FILES


def test_a_model_that_will_not_download_names_the_cause_and_the_fix(hub):
    errors = python(FETCH.format("missing"), hub.env).communicate()[1]
    last = errors.splitlines()[-1]
    assert "Cannot download the vision model org/missing" in last
    assert "404" in last
    assert "set vision_model to a folder" in last


def test_a_conversion_that_was_killed_is_done_again(tmp_path):
    (tmp_path / "model.safetensors").touch()
    code = f"""
import os, pathlib
from scrubjay.models.conversion import converted
def convert(draft):
    draft.mkdir(); (draft / "half").touch(); os.kill(os.getpid(), 9)
converted(pathlib.Path({str(tmp_path)!r}), pathlib.Path({str(tmp_path)!r}), "kind", convert)"""
    with python(code) as process:
        assert process.wait() == -signal.SIGKILL
    folder = converted(
        tmp_path, tmp_path, "kind", lambda draft: (draft / "whole").mkdir(parents=True)
    )
    assert [path.name for path in folder.iterdir()] == ["whole"]
