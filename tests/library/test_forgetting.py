import resource
import shutil
import signal
from pathlib import Path

import pytest

import scrubjay
from scrubjay import ScrubjayError, Settings, Tool
from scrubjay.index import catalog
from scrubjay.index.store import Store
from scrubjay.library.receipts import note_upload
from tests.footage import command, sign, write

FRAMES_ONLY = ["embedding", "ocr", "asr"]


def indexed(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    write(path, [(1, sign(path.parent.name))])
    scrubjay.index_video(path, settings=Settings(without=FRAMES_ONLY))
    return path


def camera(home):
    folder = catalog.folder(home, catalog.stream_key("porch"))
    with Store(folder / catalog.INDEX, create=True) as store:
        store.set_fact("name", "porch")
    (folder / "recording").mkdir()
    for second in range(3):
        (folder / "recording" / f"{60 * second:013.3f}.mkv").write_bytes(b"footage")
    return folder


@pytest.mark.parametrize("place", ["uploads/holidays", "downloads/0123456789abcdef"])
def test_a_users_own_files_under_the_home_stay(home, place):
    video = indexed(home / place / "trip.mp4")
    (tickets := video.with_name("tickets.pdf")).write_text("mine")
    scrubjay.forget(video)
    assert (scrubjay.list_videos(), video.exists(), tickets.exists()) == ([], True, True)


def test_an_upload_goes_and_what_was_put_beside_it_stays(home):
    note_upload(video := indexed(home / "uploads" / "x1" / "trip.mp4"))
    video.with_name("tickets.pdf").write_text("mine")
    scrubjay.forget(video)
    assert [path.name for path in video.parent.iterdir()] == ["tickets.pdf"]


@pytest.mark.parametrize("steps", range(5))
def test_a_forget_that_is_killed_at_any_step_is_finished_by_the_next(home, monkeypatch, steps):
    folder, left = camera(home), iter(range(steps))

    def dying(remove):
        def call(*arguments, **options):
            if next(left, None) is None:
                raise KeyboardInterrupt
            remove(*arguments, **options)

        return call

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("os.unlink", dying(shutil.os.unlink))
        scrubjay.forget("porch")
    assert (folder / catalog.INDEX).exists() or not list(folder.rglob("*.mkv"))
    scrubjay.forget("porch")
    assert not folder.exists()


def test_recordings_that_have_lost_their_index_are_still_forgotten(home):
    (camera(home) / catalog.INDEX).unlink()
    scrubjay.forget("porch")
    assert list(home.rglob("*.mkv")) == []


def test_list_and_forget_work_when_nothing_can_be_written(home, tmp_path):
    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    video, folder = indexed(tmp_path / "trip.mp4"), camera(home)
    assert str(video) in command("list", preexec_fn=no_room).stdout
    assert command("forget", "porch", preexec_fn=no_room).returncode == 0
    command("forget", video, preexec_fn=no_room)
    assert list(folder.parent.iterdir()) == []


def test_a_question_on_a_video_that_is_forgotten_says_so_and_leaves_nothing(home, tmp_path):
    class Forgetter(Tool):
        name = "forgetter"

        def gather(self, inquiry):
            scrubjay.forget(video)
            return [scrubjay.Evidence(start_s=0, end_s=1, frame_s=0)]

    video = indexed(tmp_path / "trip.mp4")
    with pytest.raises(ScrubjayError, match="forgotten while it was in use"):
        scrubjay.ask(video, "Why?", settings=Settings(without=FRAMES_ONLY), tools=[Forgetter])
    assert list(Path(home, "videos").iterdir()) == []
