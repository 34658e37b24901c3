import os
import time
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.media.dated_names import stamp_in
from scrubjay.media.dates import recorded_at, started_at
from tests.footage import sign, write

APPLE = "com.apple.quicktime.creationdate"


@pytest.fixture
def in_california():
    if not hasattr(time, "tzset"):
        pytest.skip("the zone cannot be changed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "PDT7")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("name", "tags", "start"),
    [
        ("2025_0522_101500_F", {}, "22 10:15"),
        ("Porch-05-22-2025", {}, None),
        ("Lesson 22.05.2025", {}, None),
        ("22-05-2025-10-15-00", {}, "22 10:15"),
        ("Party 22 May 2025", {}, None),
        ("May 22nd, 2025", {}, None),
        ("22 de mayo de 2025", {}, None),
        ("2025年5月22日", {}, None),
        ("2025-5-22 walk", {}, None),
        ("VID-20250522-WA0001", {}, None),
        ("VID_20250522_231500-0100", {}, "22 23:15"),
        ("Screen Recording 2025-05-22 at 9.15.00\u202fPM", {}, "22 21:15"),
        ("GMT20250523-021500_Recording_1920x1080", {}, "22 19:15"),
        ("PXL_20250523_021500123.TS", {}, "22 19:15"),
        ("cam 2025-05-23T02-15-00Z", {}, "22 19:15"),
        ("abc-defg-hij (2025-05-22 02:15 GMT+9)", {}, "21 10:15"),
        ("clip_1747966500", {}, "22 19:15"),
        ("mmexport1747966500000", {}, "22 19:15"),
        ("ticket 1500000000", {"creation_time": "2025-05-23T02:15:00Z"}, "22 19:15"),
        ("05-06-2025", {"creation_time": "2025-05-23T02:15:00Z"}, "22 19:15"),
        ("2025-05-22", {"creation_time": "2025-05-23T02:15:00Z"}, "22 19:15"),
        ("2025-05-22", {"creation_time": "2025-08-01T02:15:00Z"}, None),
        ("Tokyo", {APPLE: "2025-05-22T02:15:00+0900"}, "21 10:15"),
        ("no zone", {"date": "2025-05-22 23:15:00"}, "22 23:15"),
        ("a day", {"date": "2025-05-22"}, None),
    ],
)
def test_a_recording_is_dated_the_day_it_was_made(tmp_path, in_california, name, tags, start):
    path = write(
        tmp_path / "made.mp4",
        [(0.2, sign("", size=(32, 32)))],
        options={"movflags": "use_metadata_tags"},
        prepare=lambda stream: stream.container.metadata.update(tags),
    ).rename(tmp_path / f"{name}.mp4")
    assert date.fromtimestamp(recorded_at(path)) == date(2025, 5, 22)
    started = started_at(path)
    assert (started and f"{datetime.fromtimestamp(started):%d %H:%M}") == start


@pytest.mark.parametrize(
    "name", ["05-06-2025-10-15-00", "22.05.25", "May 2025", "video1747966500", "1920x1080"]
)
def test_an_ambiguous_name_is_not_guessed(tmp_path, name):
    path = write(tmp_path / f"{name}.mp4", [(0.2, sign("", size=(32, 32)))])
    os.utime(path, (1e9, 1e9))
    assert (recorded_at(path), started_at(path)) == (1e9, None)


@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%Y%m%d", "%Y-%m-%d", "%d.%m.%Y", "%m-%d-%Y", "%d %B %Y", "%b %d, %Y"]),
    st.sampled_from(["_%H%M%S", " %H-%M-%S", " at %I.%M.%S %p"]),
)
def test_a_name_is_read_as_it_was_written_or_not_at_all(when, day, clock):
    stamp = stamp_in(f"cam {when:{day}{clock}} front")
    if day in ("%d.%m.%Y", "%m-%d-%Y") and when.month != when.day <= 12:
        assert stamp is None
    else:
        assert stamp.when == when.replace(microsecond=0)


@given(st.text("0123456789-_. :+TZMayGMTp", max_size=40))
def test_no_name_is_an_error(name):
    stamp_in(name)
