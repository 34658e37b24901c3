"""Crashes, crowds and full disks, with real processes."""

import json
import os
import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import scrubjay
from scrubjay import Settings
from scrubjay.index import catalog
from scrubjay.index.store import Store
from tests.footage import DEMO, PHOTOS, ROOT, command, photo, sign, soundtrack, write

COUNTER = """
import os
from scrubjay import Record, Tool
class Counter(Tool):
    name = "counter"
    def observe(self, feed):
        for frame in feed.frames():
            with open(os.environ["TALLY"], "a") as file:
                print(frame.time_s, file=file)
            yield Record(frame.time_s)
"""


def contents(home, video):
    with Store(catalog.index_path(home, catalog.file_key(home, video))) as store:
        return {
            track: [
                (
                    r.span,
                    r.known_s,
                    r.text,
                    r.words,
                    r.boxes,
                    r.data,
                    None if r.vector is None else r.vector.tobytes(),
                )
                for r in store.records(track)
            ]
            for track in ("frames", "embedding", "events", "text", "speech")
        }


def test_twenty_kills_end_with_the_records_of_an_unbroken_run(tmp_path, home, shared_home):
    names = list(PHOTOS)
    shots = [
        (5, sign(f"Stage {i}\nof the tour") if i % 3 else photo(names[i % 5])) for i in range(78)
    ]
    sound = soundtrack(390, (4, "gallery"), (178, "garden"), (200, "shop"), (380, "ticket"))
    video = write(tmp_path / "v.mp4", shots, sound, rate=2)
    killer = [sys.executable, ROOT / "tests" / "ingest" / "killer.py", video, "20"]
    kills = [json.loads(line) for line in subprocess.check_output(killer, timeout=400).splitlines()]

    assert sum(kill["killed"] for kill in kills) == 20
    for before, after in pairwise(kill["marks"] for kill in kills):
        assert all(after[track][0] >= until_s for track, (until_s, _) in before.items())
    assert all(
        until_s >= 390 for kill in kills for until_s, whole in kill["marks"].values() if whole
    )
    assert len({kill["marks"].get("text", [0])[0] for kill in kills}) > 5

    scrubjay.index_video(video)
    scrubjay.index_video(video, settings=Settings(home=shared_home))
    resumed = contents(home, video)
    assert resumed == contents(shared_home, video)
    assert (len(resumed["speech"]), len(resumed["text"])) == (4, 52)


def test_two_processes_index_while_a_third_asks_and_no_work_is_done_twice(tmp_path, home):
    (tmp_path / "counter.py").write_text(COUNTER)
    env = os.environ | {
        "SCRUBJAY_TOOLS": str(tmp_path / "counter.py"),
        "TALLY": str(tmp_path / "tally"),
    }
    jobs = [
        ("index", DEMO),
        ("index", DEMO),
        ("ask", DEMO, "Who will run the gift shop?", "--json"),
    ]
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda job: command(*job, env=env), jobs))
    assert [result.returncode for result in results] == [0, 0, 0]
    assert json.loads(results[2].stdout)["text"] == "Patricia"
    counted = (tmp_path / "tally").read_text().split()
    assert len(counted) == len(set(counted)) == len(scrubjay.export(DEMO, "frames"))


def test_a_full_disk_is_named_and_the_next_run_finishes(demo, home, shared_home):
    def little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    result = command("index", demo, preexec_fn=little_room)
    assert result.returncode == 1
    assert "Free some space" in result.stderr
    assert "Traceback" not in result.stderr
    scrubjay.index_video(demo)
    assert contents(home, DEMO) == contents(shared_home, DEMO)


def test_a_read_only_home_is_named(tmp_path):
    (tmp_path / "v.mp4").write_bytes(b"x")
    tmp_path.chmod(0o555)
    # Root ignores permissions, so the child gives that up once it has imported what it needs.
    code = (
        "import os, pathlib, scrubjay.errors as errors, scrubjay.index.catalog as catalog\n"
        "if os.geteuid() == 0: os.seteuid(65534)\n"
        "try: catalog.file_key(pathlib.Path('home'), pathlib.Path('v.mp4'))\n"
        "except errors.ScrubjayError as error: print(error)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert "Permission denied" in printed
    assert "set SCRUBJAY_HOME" in printed


def test_with_the_models_here_no_connection_is_tried(graph, demo, home):
    questions = [
        "How many cups are on the table?",
        "Is the roof garden closed?",
        "Who will run the gift shop?",
    ]
    for question in questions:
        graph.invoke({"video": demo, "question": question})  # fetches what it needs
    code = f"""
import os, sys
tried = []
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        tried.append(arguments)
        raise OSError("no network")
sys.addaudithook(refuse)
import scrubjay
found = [scrubjay.ask({demo!r}, question).found for question in {questions!r}]
print(found, tried, os.environ["ORT_DISABLE_TELEMETRY"])
"""
    env = {
        name: value
        for name, value in os.environ.items()
        if "TELEMETRY" not in name and "OFFLINE" not in name
    }
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
        == "[True, True, True] [] 1\n"
    )


def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path, home):
    def little_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (700_000_000,) * 2)

    (tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W15000 H15000 F1:1 Ip A1:1 C444\nFRAME\n")
    with write(tmp_path / "v.mp4", [(1, sign("x"))]).with_suffix(".srt").open("wb") as file:
        file.truncate(5_000_000_000)
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    for name, limit in (("huge.y4m", "67 megapixels"), ("v.mp4", "20 MB")):
        result = command("export", tmp_path / name, preexec_fn=little_memory, env=env)
        assert (result.returncode, f"the limit is {limit}" in result.stderr) == (1, True)
