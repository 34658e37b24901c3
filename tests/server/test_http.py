import json
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

import scrubjay
from tests.footage import eventually, free_port, serving, sign, talk

ANSWERS = {
    "What is the budget for next year?": "nine million euros",
    "Where will the branch open?": "Vienna",
    "Who is the new head of design?": "Marta",
    "Why was the launch delayed?": "The launch was delayed by lightning.",
}
GATE = """
import pathlib, time
from scrubjay import Tool
class Gate(Tool):
    name = "gate"
    def observe(self, feed):
        while feed.path.name == "slow.mp4" and not feed.path.with_name("open").exists():
            time.sleep(0.05)
        return []
"""


def test_twenty_clients_get_their_own_answers_while_a_video_indexes(
    own_shelf, start, tmp_path, monkeypatch
):
    (tmp_path / "gate.py").write_text(GATE)
    monkeypatch.setenv("SCRUBJAY_TOOLS", str(tmp_path / "gate.py"))
    monkeypatch.setenv("SCRUBJAY_WITHOUT", "ranker,windows")
    scrubjay.index_videos(own_shelf.folder)
    slow = talk(tmp_path / "slow.mp4", [(3, sign(""))], ["The ferry leaves from Calais."])
    with start([own_shelf.folder, tmp_path]) as client, ExitStack() as ending:
        ending.callback((tmp_path / "open").touch)
        client.post("/api/videos", json={"video": str(slow)}).raise_for_status()
        eventually(lambda: client.get("/api/search", params={"query": "ferry Calais"}).json())
        # The video that is being indexed is asked as it stands.
        ferry = client.post("/api/ask", json={"question": "Where does the ferry leave from?"})
        assert ferry.json()["text"] == "Calais"
        together = threading.Barrier(20)

        def converse(number):
            def ask(question):
                return client.post(
                    "/api/ask", json={"question": question, "thread": f"t{number}"}
                ).json()

            together.wait()
            first = ask(list(ANSWERS)[number % 4])
            return first["text"], ask("Why?")["question"]

        with ThreadPoolExecutor(20) as pool:
            replies = list(pool.map(converse, range(20)))
        assert [text for text, _ in replies] == list(ANSWERS.values()) * 5
        assert [again.split()[-1] for _, again in replies] == [q.split()[-1] for q in ANSWERS] * 5
        assert client.get("/api/jobs").json()[0]["state"] == "running"
        (tmp_path / "open").touch()
        eventually(lambda: client.get("/api/jobs").json()[0]["state"] == "done")


def test_only_what_is_under_the_folders_can_be_reached(own_shelf, folder, start):
    (folder / "link.mp4").symlink_to(own_shelf.hiring)
    hidden = scrubjay.index_video(own_shelf.hiring).key
    with start([folder]) as client:
        outside = [
            own_shelf.hiring,
            "link.mp4",
            "../home",
            str(own_shelf.folder),
            f"file://{own_shelf.hiring}",
        ]
        for video in (*outside, "http://127.0.0.1:1/a.mp4", "/absent.mp4", "a\0b"):
            assert client.post("/api/videos", json={"video": video}).status_code == 403
            assert (
                client.post("/api/ask", json={"video": video, "question": "Who?"}).status_code
                == 403
            )
            assert (
                client.get("/api/search", params={"video": video, "query": "x"}).status_code == 403
            )
        for part in (
            "",
            "/media",
            "/frame?at=1",
            "/tracks/speech",
            "/summary",
            "/clip?start_s=0&end_s=1",
        ):
            assert client.get(f"/api/videos/{hidden}{part}").status_code == 404
        assert client.delete(f"/api/videos/{hidden}").status_code == 404
        assert client.get("/api/files").json()["files"] == [str(folder / "budget.mp4")]
        asked = {"video": str(folder), "question": "Who is the new head of design?"}
        assert not client.post("/api/ask", json=asked).json()["found"]
        assert client.get("/api/search", params={"query": "Marta"}).json() == []

        [entry] = client.get("/api/videos").json()
        part = client.get(f"/api/videos/{entry['key']}/media", headers={"Range": "bytes=4-7"})
        assert (entry["video"], part.status_code, part.content) == (
            str(folder / "budget.mp4"),
            206,
            b"ftyp",
        )
        (folder / "budget.mp4").unlink()
        (folder / "budget.mp4").symlink_to(own_shelf.hiring)
        assert client.get(f"/api/videos/{entry['key']}/media").status_code == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "localhost.example.org", "Authorization": ""}, 401),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Host": "[::1"}, 400),
    ],
)
def test_other_hosts_and_origins_are_refused(home, start, headers, status):
    with start([]) as client:
        assert client.get("/api/videos", headers=headers).status_code == status


def test_even_loopback_needs_the_token_in_the_printed_link(home):
    port, options = free_port(), {"stderr": subprocess.PIPE, "text": True}
    with serving(port, "scrubjay", "serve", ".", "--port", port, **options) as server:
        token = re.search("#token=(.{40,})", server.stderr.readline())[1]
        with httpx.Client(base_url=f"http://127.0.0.1:{port}") as client:
            assert client.get("/api/videos").status_code == 401
            assert (
                client.post("/api/session", headers={"Authorization": "Bearer x"}).status_code
                == 401
            )
            client.post("/api/session", headers={"Authorization": f"Bearer {token}"})
            assert client.get("/api/videos", headers={"Host": f"127.0.0.1:{port}"}).json() == []
            assert "/api/ask" in client.get("/openapi.json").json()["paths"]


def test_an_upload_stays_under_the_home_and_a_bad_one_leaves_nothing(own_shelf, home, start):
    with start([]) as client:
        refused = client.put("/api/uploads/notes.mp4", content=b"x" * 2_000_000)
        assert (refused.status_code, list((home / "uploads").iterdir())) == (400, [])
        assert refused.json()["detail"].startswith("Cannot read notes.mp4")
        assert client.post("/api/ask", json={"question": "x" * 2_000_000}).status_code == 413

        client.put("/api/uploads/..%5C..%5Cpets.mp4", content=Path(own_shelf.pets).read_bytes())
        [key] = eventually(lambda: client.get("/api/jobs").json()[0]["keys"])
        [entry] = client.get("/api/videos").json()
        assert Path(entry["video"]).parent.parent == home / "uploads"
        lines = client.post("/api/ask/stream", json={"question": "?"}).text.splitlines()
        assert "empty" in json.loads(lines[-1])["error"]
        client.delete(f"/api/videos/{key}").raise_for_status()
    assert (list((home / "uploads").iterdir()), Path(own_shelf.pets).exists()) == ([], True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_a_name_that_is_not_utf8_can_be_listed_and_asked(folder, start):
    for path in list(folder.iterdir()):
        path.rename(path.with_stem(os.fsdecode(b"caf\xe9")))
    with start([folder]) as client:
        [name] = client.get("/api/files").json()["files"]
        body = json.dumps({"video": name, "question": "Where will the branch open?"})
        reply = client.post("/api/ask", content=body, headers={"Content-Type": "application/json"})
        assert (
            reply.json()["citations"][0]["video"]
            == client.get("/api/videos").json()[0]["video"]
            == name
        )
