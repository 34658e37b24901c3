import os
import shutil
import sys
from datetime import datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

import av
import pytest

import scrubjay
from scrubjay import ScrubjayError, Settings, Tool
from scrubjay.index import catalog
from scrubjay.library.indexing import Indexer, announced_batch
from scrubjay.media.dates import recorded_at
from tests.footage import handling, sign, talk, write


def test_a_batch_hears_every_video_before_it_looks_at_any_and_goes_past_a_bad_one(shelf):
    doing = [label.split()[0] for label, *_ in shelf.steps]
    assert doing == sorted(doing, reverse=True)
    assert set(doing) == {"Transcribing", "Indexing"}
    assert [Path(o.video).name for o in shelf.outcomes if o.error] == ["broken.mp4"]
    again = scrubjay.index_videos(shelf.folder, settings=shelf.settings)
    assert [outcome.indexed.worked for outcome in again if outcome.indexed] == [[]] * 4


def test_speech_can_be_searched_while_a_batch_is_still_at_work(shelf, home):
    with announced_batch(home):
        Indexer.under(Settings()).one(Path(shelf.budget), only=["speech"])
        assert [entry.state for entry in scrubjay.list_videos()] == ["partial"]
        assert scrubjay.search("Vienna", shelf.folder)[0].video == shelf.budget
        assert len(scrubjay.list_videos()) == 1
        answer = scrubjay.ask(shelf.folder, "Where will the branch open?")
    assert answer.text == "Vienna"
    assert answer.notes == ["Indexing is under way: 5 videos are not yet whole."]


@pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="no cores to spare"
)
def test_the_threads_setting_holds_every_track_to_that_many_cores(shelf, home):
    used = set()

    class Cores(Tool):
        def __init__(self, name):
            self.name = name

        def observe(self, feed):
            used.update(os.sched_getaffinity(0))
            return []

    settings = Settings(threads=1, without=["embedding", "ocr", "asr"])
    scrubjay.index_video(shelf.pets, settings=settings, tools=map(Cores, "abcdefgh"))
    assert len(used) == 1 < len(os.sched_getaffinity(0))


@pytest.mark.parametrize(
    ("name", "tag", "day"),
    [
        ("VID_20240229_101500.mp4", "2020-01-15T12:00:00Z", "2024-02-29"),
        ("cam20240301101500.mp4", None, "2024-03-01"),
        ("order 20241399.mp4", "2020-01-15T12:00:00", "2020-01-15"),
        ("no clock.mp4", "1970-01-01T00:00:05Z", "2019-07-04"),
    ],
)
def test_the_recording_date_is_from_the_name_then_the_tag_then_the_file(tmp_path, name, tag, day):
    def tagged(stream):
        stream.container.metadata.update({"creation_time": tag} if tag else {})

    path = write(tmp_path / name, [(1, sign(""))], prepare=tagged)
    os.utime(path, (noon := datetime(2019, 7, 4, 12).timestamp(), noon))
    assert datetime.fromtimestamp(recorded_at(path)).date().isoformat() == day


def test_forgetting_a_folder_leaves_the_others_and_the_files(own_shelf, home):
    scrubjay.forget(own_shelf.folder / "meetings")
    assert [entry.video for entry in scrubjay.list_videos()] == [own_shelf.pets, own_shelf.launch]
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"Vienna" not in stored
    assert b"budget.mp4" not in stored
    assert Path(own_shelf.budget).exists()


class Site(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.requests += 1


def test_a_page_is_fetched_once_and_its_secret_is_kept_nowhere(shelf, tmp_path, home):
    shutil.copy(shelf.budget, tmp_path / "film.mp4")
    (tmp_path / "page.html").write_text('<title>Budget</title><video src="film.mp4"></video>')
    with handling(partial(Site, directory=tmp_path)) as site:
        site.requests, address = 0, f"http://127.0.0.1:{site.server_port}/page.html?key=hunter2"
        answer = scrubjay.ask(address, "What is the invoice number?")
        fetched = site.requests
        assert "Q5521" in scrubjay.export(address, "text")[0].text
        assert site.requests == fetched
        with pytest.raises(ScrubjayError, match=r"Cannot fetch http://\S+/gone: .*404") as error:
            scrubjay.index_video(address.replace("page.html", "gone"))
    assert "Q5521" in answer.text
    with av.open(answer.citations[0].video) as file:
        assert file.duration > 8e6
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert "hunter2" not in f"{stored} {answer.model_dump_json()} {error.value}"
    scrubjay.forget(address)
    assert not [*home.rglob("*.mp4"), *home.glob("videos/*")]


def test_a_folder_in_an_object_store_is_indexed_with_its_subtitles(tmp_path, home):
    import fsspec

    talk(tmp_path / "in" / "a.mp4", [(3, sign(""))], ["The key is under the mat."])
    store, settings = fsspec.filesystem("memory"), Settings(without=["frames"])
    store.put(f"{tmp_path}/in/", "/bucket/talks/", recursive=True)
    [outcome] = scrubjay.index_videos("memory://bucket/talks", settings=settings)
    store.pipe("/bucket/talks/a.srt", b"1\n00:00:00,500 --> 00:00:02,000\nIt has been moved.\n")
    assert [r.text for r in scrubjay.export(outcome.video, settings=settings)] == [
        "It has been moved."
    ]
    assert catalog.index_path(home, outcome.indexed.key).exists()
