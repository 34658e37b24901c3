from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.clock import format_time
from scrubjay.errors import InputError
from scrubjay.language.times import THE_END_S, split_time, unread_time
from scrubjay.language.wall_clock import period
from scrubjay.plan import When


@pytest.mark.parametrize(
    ("phrase", "start_s", "end_s", "from_end"),
    [
        ("at 12:30", 750, 750, False),
        ("around the 1:02:03 mark", 3723, 3723, False),
        ("at 1m30s", 90, 90, False),
        ("at 90s", 90, 90, False),
        ("at minute twelve", 720, 720, False),
        ("at the 5-minute mark", 300, 300, False),
        ("at 3 minutes and 5 seconds", 185, 185, False),
        ("twenty-five seconds in", 25, 25, False),
        ("a minute and a half into the video", 90, 90, False),
        ("two and a half minutes in", 150, 150, False),
        ("between 0:00 and 20:00", 0, 1200, False),
        ("from 01:10-01:40", 70, 100, False),
        ("between 2 and 3 minutes", 120, 180, False),
        ("from minute 5 to 10", 300, 600, False),
        ("from the start to 2:00", 0, 120, False),
        ("in the first two minutes", 0, 120, False),
        ("in the first half hour", 0, 1800, False),
        ("before 1:30", 0, 90, False),
        ("after 1:30", 90, THE_END_S, False),
        ("after the 5 minute mark", 300, THE_END_S, False),
        ("just after 1:30", 90, 100, False),
        ("in the last minute", 0, 60, True),
        ("in the last couple of minutes of the video", 0, 120, True),
        ("ten seconds ago", 10, 10, True),
        ("half an hour ago", 1800, 1800, True),
    ],
)
def test_positions(phrase, start_s, end_s, from_end):
    when = When(kind="clock", start_s=start_s, end_s=end_s, from_end=from_end)
    assert split_time(f"Who is there {phrase}?", live=False, wall=False) == (when, "Who is there?")


@pytest.mark.parametrize(
    "question",
    [
        "What is the pressure at 200 m?",
        "What moves at 5 m/s?",
        "What changed from 1960s to 1970s?",
        "Who runs at 6 minutes per mile?",
        "Which platform is the 10:30 train at?",
        "Why use a 16:10 ratio?",
        "Which train leaves at 10:30 pm?",
        "What did she eat yesterday?",
        "Does he look at a second screen?",
        "Why rest it for ten minutes?",
        "What rose from 2 to 3?",
        "Where does she live now?",
    ],
)
def test_what_is_asked_about_in_a_file_is_no_time(question):
    assert split_time(question, live=False, wall=False) == (When(), question)


def test_now_is_a_time_only_when_live_and_so_far_never():
    assert split_time("Who is there now?", live=True, wall=True) == (
        When(kind="now"),
        "Who is there?",
    )
    assert split_time("Who came until now?", live=True, wall=True) == (When(), "Who came?")


@pytest.mark.parametrize(
    ("phrase", "unread"),
    [
        ("at dawn", "at dawn"),
        ("the other day", "the other day"),
        ("on 3/4", "3/4"),
        ("two years ago", "two years ago"),
        ("after lunch yesterday", "after lunch"),
        ("at 3", "at 3"),
        ("since yesterday", None),
        ("ten minutes ago", None),
        ("with 3 parcels", None),
    ],
)
def test_a_time_that_is_not_understood_is_named(phrase, unread):
    assert unread_time(f"Who came {phrase}?", wall=True) == unread


@given(st.integers(0, 360_000), st.integers(0, 360_000))
def test_any_range_that_we_print_is_read_back(first, last):
    question = f"Who speaks between {format_time(first)} and {format_time(last)}?"
    when = split_time(question, live=False, wall=False)[0]
    assert [when.start_s, when.end_s] == sorted([first, last])


WORDS = (
    "at before after since between from and to the last this on in half past quarter a an few two "
)
WORDS += (
    "twenty hundred 3 45 999999 1:30 25:10 am pm noon midnight minute minutes second hour days "
)
WORDS += "ago yesterday night morning weekend month Monday May 2030-02-31 o'clock - , İ ſecond ٣"


@given(
    st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join) | st.text(), st.booleans()
)
def test_any_text_gives_a_period_in_order_or_a_clear_error(text, wall):
    when = split_time(text, live=True, wall=wall)[0]
    assert when.start_s <= when.end_s
    try:
        start, end = period(when.anchor, datetime(2030, 3, 6, 9))
    except InputError:
        return
    assert start <= end
