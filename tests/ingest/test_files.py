import os
import shutil
import time

import pytest

import scrubjay
from scrubjay import Record, Settings, Tool
from scrubjay.errors import MediaError, StoreError
from scrubjay.index import catalog
from tests.footage import PHOTOS, open_store, photo, sign, soundtrack, spans, talk, write


@pytest.fixture
def video(tmp_path, home):
    return write(
        tmp_path / "v.mp4", [(2, sign("Stage one")), (3, photo("cat"))], soundtrack(5, (0, "shop"))
    )


def test_a_change_redoes_only_its_own_track(video, models):
    class Named:
        def __init__(self, role):
            self.__dict__.update(
                {name: getattr(role, name) for name in dir(role) if name[0] != "_"}
            )

    assert sorted(scrubjay.index_video(video).worked) == [
        "embedding",
        "events",
        "frames",
        "speech",
        "text",
    ]
    assert scrubjay.index_video(video).worked == []
    settings = Settings(hints=["Harbour"])
    assert scrubjay.index_video(video, settings=settings).worked == ["speech"]
    settings = settings.but(image_embedding_model=Named(models.image_embedding))
    assert scrubjay.index_video(video, settings=settings).worked == ["embedding", "events"]
    settings = settings.but(text_embedding_model=Named(models.text_embedding))
    assert (
        scrubjay.index_video(video, settings=settings).worked == []
    )  # only the vectors are redone
    with open_store(video) as store:
        speech = store.tracks()["speech"]
    assert (speech.recipe["model"], speech.recipe["hints"], speech.embedder) == (
        "openai/whisper-base",
        ["Harbour"],
        "Named:",
    )


def test_a_renamed_video_keeps_its_index(video):
    scrubjay.index_video(video)
    assert scrubjay.index_video(video.rename(video.with_name("other.mp4"))).worked == []


def test_a_video_replaced_at_the_same_size_and_time_is_indexed_afresh(tmp_path, home, monkeypatch):
    monkeypatch.setattr(catalog, "SETTLED_NS", 0)
    old, new = (
        write(tmp_path / f"{n}.y4m", [(1, sign(f"Stage {n}"))], rate=1, codec="rawvideo")
        for n in (1, 2)
    )
    assert spans(scrubjay.export(old, "text")) == [(0, 1, "Stage 1")]
    before = old.stat()
    time.sleep(0.02)
    old.write_bytes(new.read_bytes())
    os.utime(old, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (old.stat().st_size, old.stat().st_ino) == (before.st_size, before.st_ino)
    assert spans(scrubjay.export(old, "text")) == [(0, 1, "Stage 2")]


def test_a_file_that_changes_while_it_is_indexed_leaves_no_index_that_passes_for_it(video):
    original = shutil.copy(video, video.with_name("original.mp4"))

    class Meddler(Tool):
        name = "meddler"

        def observe(self, feed):
            with video.open("ab") as file:
                file.write(b"\0" * 8)
            yield from (Record(frame.time_s) for frame in feed.frames())

    with pytest.raises(MediaError, match="changed while it was being indexed"):
        scrubjay.index_video(video, tools=[Meddler])
    assert "frames" in scrubjay.index_video(original).worked


def test_a_question_at_an_early_time_does_not_wait_for_the_rest(tmp_path, home):
    video = write(tmp_path / "v.mp4", [(20, sign(f"Stage {i}")) for i in range(1, 30)], rate=1)
    assert "2" in scrubjay.ask(video, "Which stage is it now?", at=25).text
    with open_store(video) as store:
        assert not any(track.complete for name, track in store.tracks().items() if name != "speech")
        assert len(store.records("text")) < 4
    assert spans(scrubjay.export(video, "text")) == [
        (20 * i, 20 * i + 20, f"Stage {i + 1}") for i in range(29)
    ]


def test_a_damaged_index_is_named_and_other_videos_are_unharmed(video, tmp_path, home):
    other = write(tmp_path / "other.mp4", [(1, sign("Stage two"))])
    path = catalog.index_path(home, scrubjay.index_video(video).key)
    scrubjay.index_video(other)
    path.write_bytes(path.read_bytes()[:6000])
    with pytest.raises(StoreError, match=f"{path} is damaged.*Delete it"):
        scrubjay.ask(video, "Who runs the shop?")
    assert spans(scrubjay.export(other, "text")) == [(0, 1, "Stage two")]
    path.unlink()
    assert scrubjay.ask(video, "Who runs the shop?").text == "Patricia"


def test_an_answer_on_a_truncated_file_says_so(tmp_path):
    shots = [(3, sign("The code is 4471")), (3, photo("cat")), (3, photo("rocket"))]
    video = write(tmp_path / "v.mp4", shots, options={"movflags": "faststart"})
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    for _ in range(2):
        answer = scrubjay.ask(video, "What is the code?")
        assert answer.text == "4471"
        assert "truncated" in answer.notes[0]


def test_batched_embeddings_are_those_of_single_ones_even_when_indexing_stops_early(
    tmp_path, home, models
):
    class Batched:
        batch_size = 8

        def embed_images(self, images):
            return models.image_embedding.embed_images(images)

    video = write(tmp_path / "v.mp4", [(2, photo(name)) for name in PHOTOS] * 2, rate=2)
    settings = Settings(image_embedding_model=Batched(), without=["ocr", "ranker"])
    assert scrubjay.ask(video, "Why?", at=5, settings=settings).notes == []
    batched = scrubjay.export(video, "embedding", settings=settings)
    assert [r.span for r in batched] == [r.span for r in scrubjay.export(video, "embedding")]
    assert len(batched) == 10


def test_a_record_made_at_the_very_end_reaches_the_tool_that_reads_it(video):
    class Closing(Tool):
        name = "closing"

        def observe(self, feed):
            for _ in feed.steps(0.25):
                time.sleep(0.6 * (feed.view.now_s > 4.7))  # long enough for its place to be saved
            time.sleep(0.3)
            yield Record(0, feed.end_s, data={"last": True}, known_s=feed.end_s)

    class Follower(Tool):
        name, reads = "follower", "closing"

        def observe(self, feed):
            yield from (Record(0, 1, "Heard it.") for _ in feed.records())

    assert spans(scrubjay.export(video, "follower", tools=[Closing, Follower])) == [
        (0, 1, "Heard it.")
    ]


def test_a_tool_that_reads_speech_gets_all_of_the_subtitles(video):
    class Echo(Tool):
        name, reads = "echo", "speech"

        def observe(self, feed):
            yield from (Record(r.start_s, r.start_s, r.text) for r in feed.records())

    video.with_suffix(".srt").write_text("1\n00:00:04,000 --> 00:00:05,000\nLast words.\n")
    settings = Settings(subtitles=video.with_suffix(".srt"))
    echoed = scrubjay.export(video, "echo", settings=settings, tools=[Echo])
    assert spans(echoed) == [(4, 4, "Last words.")]


def test_a_question_that_speech_settles_does_not_wait_for_the_picture(tmp_path, home):
    shots = [(100, sign("")), (100, sign("Door code\n4471"))]
    video = talk(tmp_path / "v.mp4", shots, ["The ferry leaves from Calais."])
    answer = scrubjay.ask(video, "Where does the ferry leave from?")
    assert (answer.text, "speech alone" in answer.notes[0]) == ("Calais", True)
    with open_store(video) as store:
        assert store.counts().keys() == {"speech"}
    answer = scrubjay.ask(video, "What is the door code?")
    assert (answer.text, answer.notes, scrubjay.list_videos()[0].state) == ("4471", [], "complete")
