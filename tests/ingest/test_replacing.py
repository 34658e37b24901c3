"""A track is never given up before its replacement is whole."""

import shutil
import signal
import subprocess

import pytest

import scrubjay
from scrubjay import Record, ScrubjayError, Settings, Tool
from scrubjay.media.subtitles import Cue, write_subtitles
from tests.footage import DEMO, eventually, interruptible, open_store, sign, soundtrack, talk, write


def texts(video, track="speech"):
    with open_store(video) as store:
        return [record.text for record in store.records(track)]


@pytest.fixture
def spoken(tmp_path, home):
    video = write(tmp_path / "v.mp4", [(5, sign(""))], soundtrack(5, (0, "shop")))
    scrubjay.index_video(video, settings=Settings(without=["frames"]))
    return video


def test_a_mistyped_model_leaves_the_transcript(spoken):
    before = texts(spoken)
    with pytest.raises(ScrubjayError, match="does not exist"):
        scrubjay.index_video(spoken, settings=Settings(without=["frames"], speech_model="./wisper"))
    assert texts(spoken) == before != []
    assert scrubjay.index_video(spoken, settings=Settings(without=["frames"])).worked == []


@pytest.mark.parametrize(
    ("made_by", "redone"),
    [
        ("openai/whisper-large-v3-turbo", []),
        ("my/own-whisper", []),
        ("openai/whisper-tiny", ["speech"]),
    ],
)
def test_a_default_model_replaces_only_a_weaker_ones_transcript(spoken, made_by, redone):
    with open_store(spoken) as store:
        store.rows("UPDATE tracks SET recipe = json_set(recipe, '$.model', ?)", [made_by])
    assert scrubjay.index_video(spoken, settings=Settings(without=["frames"])).worked == redone


def test_a_replacement_is_unseen_until_it_is_whole_and_resumes(tmp_path, home):
    video = write(tmp_path / "v.mp4", [(2, sign(f"Stage {i}")) for i in range(4)])
    settings, starts_s = Settings(without=["embedding", "ocr", "asr"]), []

    class Marks(Tool):
        name = "marks"

        def __init__(self, version, fails_at_s=99):
            self.version, self.fails_at_s = version, fails_at_s

        def observe(self, feed):
            starts_s.append(feed.start_s)
            for frame in feed.frames():
                if frame.time_s >= self.fails_at_s:
                    raise RuntimeError("broken")
                yield from [Record(frame.time_s, frame.time_s, self.version)] * 128

    scrubjay.index_video(video, settings=settings, tools=[Marks("old")])
    count = len(texts(video, "marks"))
    with pytest.raises(ScrubjayError, match="broken"):
        scrubjay.index_video(video, settings=settings, tools=[Marks("new", 4)])
    assert set(texts(video, "marks")) == {"old"}
    assert scrubjay.search("new", video, by="words", index=False, settings=settings) == []
    scrubjay.index_video(video, settings=settings, tools=[Marks("new")])
    assert (texts(video, "marks"), starts_s) == (["new"] * count, [0, 0, 4])


def test_copies_with_different_subtitles_keep_their_own_speech(tmp_path, home):
    settings = Settings(without=["embedding", "ocr"])
    first = talk(tmp_path / "a" / "v.mp4", [(3, sign(""))], ["The key is under the mat."])
    second = talk(tmp_path / "b" / "v.mp4", [(3, sign(""))], ["The key is in the shed."])
    shutil.copy(first, second)
    worked = [scrubjay.index_video(v, settings=settings).worked for v in (first, second) * 2]
    assert [sorted(tracks) for tracks in worked] == [["frames", "speech"], ["speech"], [], []]
    assert texts(first) + texts(second) == ["The key is under the mat.", "The key is in the shed."]
    scrubjay.forget(second)
    assert [entry.video for entry in scrubjay.list_videos()] == [str(first)]


def interrupted(video, ready):
    with interruptible("index", video, stderr=subprocess.PIPE) as process:
        eventually(ready, 120)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    return process.returncode


def saved(home):
    return any(entry.size_bytes > 300_000 for entry in scrubjay.list_videos())


def test_ctrl_c_ends_indexing_cleanly(home):
    assert interrupted(DEMO, lambda: saved(home)) == 130


def test_ctrl_c_stops_a_long_transcript_and_keeps_what_is_done(tmp_path, home):
    cues = [Cue(i / 2, i / 2 + 0.4, f"This is line {i} of the play.") for i in range(60_000)]
    video = write(tmp_path / "v.mp4", [(1, sign(""))])
    video.with_suffix(".srt").write_text(write_subtitles(cues, "srt"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SCRUBJAY_WITHOUT", "frames")
        patch.setenv("SCRUBJAY_SUBTITLES", str(video.with_suffix(".srt")))
        assert interrupted(video, lambda: saved(home)) == 130
    assert 0 < len(kept := texts(video)) < 60_000
    assert kept == [cue.text for cue in cues[: len(kept)]]
