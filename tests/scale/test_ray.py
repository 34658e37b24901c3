import json
import os
import shutil
from pathlib import Path

import pytest

import scrubjay
from scrubjay import Settings, evals
from scrubjay.contact_sheet import path_of
from scrubjay.scale import connection
from scrubjay.scale.connection import without_reporting
from scrubjay.scale.pool import shape
from tests.footage import command, sign, talk

WITNESS = """
import os, pathlib, ray
from scrubjay import Record, Tool
from scrubjay.models import registry as cast
class Witness(Tool):
    name = "witness"
    def observe(self, feed):
        log = pathlib.Path(__file__).with_name("log")
        for frame in feed.frames():
            yield Record(frame.time_s, data={"seen": True})
        first = feed.path.name not in log.read_text()
        with log.open("a") as file:
            node = ray.get_runtime_context().get_node_id()
            print(feed.path.name, node, os.getpid(), feed.settings.home, file=file)
        if feed.path.name == "fatal.mp4" and first:
            os.kill(os.getpid(), 9)
"""
LIGHT = ["embedding", "ocr"]


@pytest.fixture(scope="module")
def cluster():
    """Two nodes of one core each, on loopback."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        from ray.cluster_utils import Cluster

        node = {"num_cpus": 1, "object_store_memory": 100_000_000}
        with without_reporting():
            started = Cluster(True, head_node_args=node | {"include_dashboard": False})
        started.add_node(**node)
        assert "dashboard" not in started.head_node.all_processes
        yield started.address
        started.shutdown()


def test_a_machine_outside_the_cluster_is_told_how_to_join(cluster, monkeypatch):
    assert connection._is_a_node()
    monkeypatch.setattr("ray._private.services.find_node_ids", set)
    joining = f"ray start --address {cluster} "
    with pytest.raises(scrubjay.ScrubjayError, match=joining), connection.connected(cluster):
        pass


def test_a_killed_worker_loses_nothing_a_bad_video_fails_alone_and_a_rerun_does_the_rest(
    cluster, tmp_path, home
):
    folder, archive, log = tmp_path / "videos", tmp_path / "archive", tmp_path / "log"
    for name in ("a", "b", "c", "fatal"):
        talk(
            folder / f"{name}.mp4",
            [(2, sign(name)), (2, sign(name, "red"))],
            [f"This is part {name}."],
        )
    (folder / "bad.mp4").write_text("not a video")
    (tmp_path / "witness.py").write_text(WITNESS)
    log.touch()
    settings = Settings(archive=archive, tools=[tmp_path / "witness.py"], without=LIGHT)

    def run():
        outcomes = scrubjay.index_videos(folder, ray=cluster, settings=settings)
        assert [("known format" in o.error, Path(o.video).stem) for o in outcomes if o.error] == [
            (True, "bad")
        ]
        return sorted(Path(o.video).stem for o in outcomes if o.indexed and o.indexed.worked)

    assert run() == ["a", "b", "c", "fatal"]
    names, nodes, workers, homes = zip(*map(str.split, log.read_text().splitlines()), strict=True)
    assert sorted(names) == ["a.mp4", "b.mp4", "c.mp4", "fatal.mp4", "fatal.mp4"]
    assert (len(set(nodes)), len(set(workers)) <= 3) == (2, True)
    assert not any(Path(own).exists() for own in homes if own != homes[names.index("fatal.mp4")])
    assert {path.name for path in archive.glob("*/*") if path.parent.name != "receipts"} == {
        "index.sqlite"
    }
    assert [(e.video, e.state) for e in scrubjay.list_videos()] == [
        (str(folder / f"{name}.mp4"), "complete") for name in ("a", "b", "c", "fatal")
    ]
    assert [
        r.start_s for r in scrubjay.export(folder / "fatal.mp4", "witness", settings=settings)
    ] == [0, 2]

    # Another machine takes an index from the archive, and does no work.
    elsewhere = settings.but(home=tmp_path / "elsewhere")
    assert scrubjay.index_video(folder / "a.mp4", settings=elsewhere).worked == []
    scrubjay.forget(folder / "a.mp4", settings=settings)  # which leaves the shared archive alone
    assert scrubjay.index_video(folder / "a.mp4", settings=settings).worked == []
    scrubjay.forget(folder / "a.mp4", archive=True, settings=settings)
    (folder / "b.srt").write_text("1\n00:00:00,500 --> 00:00:02,000\nEdited.\n")
    assert run() == ["a", "b"]
    assert [line.split()[0] for line in log.read_text().splitlines()[5:]] == ["a.mp4"]
    assert [r.text for r in scrubjay.export(folder / "b.mp4", settings=settings)] == ["Edited."]


def test_a_suite_runs_on_the_cluster_from_published_indexes(cluster, shelf, tmp_path, home):
    rows = [
        {"video": shelf.budget, "question": "Where will the branch open?", "answer": ["Vienna"]},
        {"video": shelf.hiring, "question": "Who is the new head of design?", "answer": ["Marta"]},
        {"video": "absent.mp4", "question": "Who?", "answer": None},
    ]
    (tmp_path / "suite.jsonl").write_text("\n".join(map(json.dumps, rows)))
    shutil.copytree(shelf.settings.home / "videos", tmp_path / "archive")
    settings = Settings(archive=tmp_path / "archive")
    run = evals.evaluate(
        tmp_path / "suite.jsonl", out=tmp_path / "run", ray=cluster, settings=settings
    )
    assert [(r.correct, bool(r.error)) for r in run.results] == [
        (1, False),
        (1, False),
        (None, True),
    ]
    assert (
        Path(path_of(run.results[0].answer.citations[0].frame_uri)).parent
        == tmp_path / "run" / "frames"
    )
    assert not home.exists()


def test_a_local_cluster_needs_no_archive(tmp_path, home):
    video = talk(tmp_path / "v.mp4", [(2, sign("Hello"))])
    env = os.environ | {"SCRUBJAY_WITHOUT": ",".join(LIGHT)}
    for state in ("indexed", "already indexed"):
        assert (
            command("index", video, "--ray", "local", env=env).stdout == f"{video}: {state}, 0:02\n"
        )
    assert [path.name for path in home.iterdir() if path.is_dir()] == ["videos"]


@pytest.mark.parametrize(
    ("nodes", "given", "expected"),
    [
        ([{"CPU": 16}, {"CPU": 8}], {}, (6, 4, 0)),
        ([{}, {"CPU": 2}], {"threads": 1}, (2, 1, 0)),
        ([{"CPU": 64}, {"CPU": 6, "GPU": 2}], {}, (2, 3, 1)),
        ([{"CPU": 8, "GPU": 1}], {"device": "cpu"}, (2, 4, 0)),
        ([{}], {}, (1, 4, 0)),
    ],
)
def test_workers_fit_the_nodes_and_ask_for_a_gpu_where_there_is_one(nodes, given, expected):
    count, needs = shape(nodes, Settings(**given))
    assert (count, needs["num_cpus"], needs["num_gpus"]) == expected
