import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scrubjay
from scrubjay import Settings
from scrubjay.index.video import VideoIndex
from scrubjay.ingest.chapters import CHAPTERS_READ
from scrubjay.library.indexing import Indexer
from scrubjay.library.pages import _keep_chapters
from scrubjay.media.chapters import add_chapters, as_records, read_chapters
from scrubjay.media.decode import Decoder
from scrubjay.records import Sound
from tests.footage import eventually, sign, talk

MARKS = [(0.0, "Lost property"), (3.0, "Next steps")]
LINES = ["My umbrella is in the kitchen.", "The meeting is on Friday."]


@pytest.fixture
def settings(home):
    return Settings(without=["frames"])


def chaptered(path):
    add_chapters(talk(path, [(6, sign(""))], LINES), MARKS)
    return path


@given(st.lists(st.tuples(st.floats(-5, 20), st.text(max_size=8))), st.floats(0, 15))
def test_any_marks_become_chapters_that_follow_each_other_inside_the_file(marks, length_s):
    records = as_records(marks, length_s)
    assert all(0 <= r.start_s < r.end_s <= length_s and "\n" not in r.text for r in records)
    assert [r.end_s for r in records[:-1]] == [r.start_s for r in records[1:]]


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv"])
def test_a_files_own_chapters_are_the_summarys(tmp_path, settings, name):
    chapters = scrubjay.summarize(chaptered(tmp_path / name), settings=settings).chapters
    assert [(c.start_s, c.title) for c in chapters] == MARKS
    assert [c.text for c in chapters] == LINES


def test_subtitles_that_finish_before_the_decoder_leave_the_file_its_length(tmp_path, settings):
    video = chaptered(tmp_path / "v.mp4")
    index = VideoIndex.open(settings.home, scrubjay.index_video(video, settings=settings).key)
    with index.store() as store:
        store.rows("UPDATE tracks SET until_s = 3.2 WHERE name = 'speech'")
    chapters = scrubjay.summarize(video, settings=settings).chapters
    assert [(c.start_s, c.title) for c in chapters] == MARKS


def test_subtitles_alone_reach_their_last_word_when_the_decoder_is_late(
    tmp_path, home, monkeypatch
):
    monkeypatch.setattr(Decoder, "read", lambda *_, **__: late_decoder())
    video = talk(tmp_path / "v.mp4", [(6, sign(""))], LINES)
    indexed = Indexer.under(Settings()).one(video, only=["speech"])
    index = VideoIndex.open(home, indexed.key)
    assert (index.tracks["speech"].until_s, index.end_s) == pytest.approx((5.8, 6))


def late_decoder():
    eventually(lambda: "scrubjay-speech" not in [t.name for t in threading.enumerate()])
    yield Sound(0, np.zeros(1, np.float32))


def test_an_older_index_gains_titles_that_are_searched_and_obey_at(tmp_path, settings, models):
    video = chaptered(tmp_path / "v.mp4")
    index = VideoIndex.open(settings.home, scrubjay.index_video(video, settings=settings).key)
    with index.store() as store:
        store.drop_track("chapter_titles")
        store.rows("DELETE FROM facts WHERE name = ?", [CHAPTERS_READ])
    assert scrubjay.index_video(video, settings=settings).worked == ["chapter_titles"]
    assert scrubjay.index_video(video, settings=settings).worked == []
    best = scrubjay.search("lost property", video, settings=settings, by="words")[0]
    assert (best.track, best.text, best.start_s) == ("chapter_titles", "Lost property", 0)
    with index.view(models.embed_text, 2.0) as view:
        assert [(r.text, r.end_s) for r in view.records("chapter_titles")] == [("Lost property", 2)]


def test_a_download_keeps_the_chapters_that_its_page_lists(tmp_path):
    video = talk(tmp_path / "v.mp4", [(6, sign(""))])
    listed = [{"start_time": start_s, "title": title} for start_s, title in MARKS]
    _keep_chapters({"chapters": listed}, video, "https://example.com/v")
    assert [(record.start_s, record.text) for record in read_chapters(video)] == MARKS
    assert list(tmp_path.iterdir()) == [video]
