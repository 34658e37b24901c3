"""What a stream keeps, and what it admits to having missed."""

import socket
import time

import pytest
from filelock import FileLock

import scrubjay
from scrubjay import Record, Settings
from scrubjay.errors import InputError
from scrubjay.index import catalog
from scrubjay.index.retention import RETENTION, apply_retention
from scrubjay.index.segments import RECORDING, segments
from scrubjay.index.store import GAPS, Store
from scrubjay.live import notify, session
from scrubjay.live.notify import Alert, Notifier
from scrubjay.media.streams import Address, StreamError
from tests.footage import eventually, open_store, sign, write

HOUR = 3600


@pytest.fixture(autouse=True)
def unwarmed(monkeypatch):
    monkeypatch.setattr(session, "FOR_QUESTIONS", ())


def watch(source=None, settings=None, **options):
    without = ["captioner", "ocr", "embedding"]
    return scrubjay.watch(source, settings=Settings(without=without, **settings or {}), **options)


def stopped_camera(home, began_hours_ago, retention):
    """Ten hours, with a frame and a recording of 1 MB for each."""
    store = Store(catalog.index_path(home, "stream-yard"), create=True)
    store.set_fact("name", "yard")
    store.set_fact("origin", time.time() - began_hours_ago * HOUR)
    store.set_fact(RETENTION, retention)
    store.carry_on("frames", {}, "", 0)
    frames = [Record(hour * HOUR, jpeg=b"x") for hour in range(10)]
    store.append("frames", frames, None, until_s=10 * HOUR)
    (folder := store.path.parent / RECORDING).mkdir()
    for hour in range(10):
        (folder / f"{hour * HOUR:013.3f}.mkv").write_bytes(bytes(1_000_000))
    return store


@pytest.mark.parametrize(
    ("began_hours_ago", "retention", "frames", "recordings"),
    [
        (10, {"hours": 72, "gb": 0.0038}, 10, 3),
        (76.5, {"hours": 72, "gb": 20}, 6, 6),
        (100, {"hours": 72, "gb": 20}, 0, 0),
        (100, None, 10, 10),
    ],
)
def test_a_stopped_camera_keeps_to_its_stored_limits_and_loses_recordings_first(
    home, began_hours_ago, retention, frames, recordings
):
    with stopped_camera(home, began_hours_ago, retention) as store:
        apply_retention(home)
        assert len(store.records("frames")) == frames
        hours = [float(path.stem) / HOUR for path in segments(store.path.parent)]
        assert hours == list(range(10 - recordings, 10))


def test_a_stream_that_is_being_watched_is_left_to_its_watcher(home):
    with stopped_camera(home, 100, {"hours": 72, "gb": 20}) as store:
        with FileLock(store.path.parent / catalog.WRITER_LOCK):
            apply_retention(home)
        assert len(store.records("frames")) == 10


def test_a_limit_stays_with_its_stream_until_another_is_given(home):
    for given in ({"retention_hours": 500}, {"retention_gb": 3}):
        watch(settings=given, name="yard").close()
    with open_store("yard") as store:
        assert store.fact(RETENTION) == {"hours": 500, "gb": 3}


@pytest.mark.parametrize("pushed", [True, False])
def test_sleep_is_a_gap_with_no_frame_and_the_clock_is_right_after_it(
    home, server, publishing, tmp_path, monkeypatch, pushed
):
    video = write(tmp_path / "v.mp4", [(30, sign("x"))], video_options={"bf": "0", "g": "4"})
    source, wall = None if pushed else f"rtsp://127.0.0.1:{server.rtsp}/open", time.time
    with publishing(video, "open"), watch(source, name="yard", audio=False) as watching:
        for slept_s in (0, HOUR):
            monkeypatch.setattr(time, "time", lambda slept_s=slept_s: wall() + slept_s)
            if pushed:
                watching.push(sign("x"))
            eventually(lambda slept_s=slept_s: watching.status.newest_s > slept_s + 1.5, 20)
    with open_store("yard") as store:
        [gap] = store.records(GAPS)
        end = store.fact("origin") + store.tracks()["frames"].until_s
    assert (gap.end_s - gap.start_s, end) == pytest.approx((HOUR, time.time()), abs=5)
    assert scrubjay.frame("yard", 1.25)
    with pytest.raises(InputError, match=r"Nothing was recorded from .*asleep"):
        scrubjay.frame("yard", HOUR / 2)


def test_a_files_name_is_not_carried_on_by_a_camera(home, tmp_path):
    with watch(write(tmp_path / "v.mp4", [(1, sign("x"))]), name="yard", realtime=False) as first:
        first.wait()
    with pytest.raises(InputError, match="no times of day"):
        watch(name="yard")
    assert scrubjay.frame("yard", 0)


def test_speech_that_a_kill_left_untranscribed_is_a_gap_before_and_after_a_restart(home):
    with watch(name="yard", realtime=False) as first:
        first.push(sign("x"), 0)
        first.push(sign("y"), 20)
    with open_store("yard") as store:
        store.set_fact("has_sound", True)
        store.append("speech", [], None, until_s=12)
    note = "Speech was not transcribed from 0:12 to 0:20 (indexing was cut short)."
    assert first.ask("What was said at 0:15?").notes.count(note) == 1
    watch(name="yard", realtime=False).close()
    assert first.ask("What was said at 0:15?").notes.count(note) == 1
    assert scrubjay.frame("yard", 15)


def test_a_first_connection_that_fails_leaves_no_stream(home, tmp_path, monkeypatch):
    video, attempts = write(tmp_path / "v.mp4", [(1, sign("x"))]), [Address.connect]

    def connect_once(address):
        if not attempts:
            raise StreamError("connection refused", "It has gone.")
        return attempts.pop()(address)

    monkeypatch.setattr(Address, "connect", connect_once)
    with pytest.raises(StreamError):
        watch(video, name="yard")
    assert not list(home.glob("videos/*"))


def test_a_webhook_that_hangs_does_not_hold_up_stopping(monkeypatch, caplog):
    monkeypatch.setattr(notify, "CLOSING_PATIENCE_S", 0.2)
    alert = Alert(condition="c", video="v", time_s=0, clock="", track="", text="", frame_uri=None)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        notifier = Notifier(None, f"http://127.0.0.1:{mute.getsockname()[1]}")
        began = time.monotonic()
        for _ in range(5):
            notifier.send(alert)
        notifier.close()
        assert time.monotonic() - began < 2
    assert "5 of the alerts did not reach it" in caplog.text
