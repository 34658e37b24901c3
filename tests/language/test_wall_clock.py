from datetime import datetime

import pytest

from scrubjay.errors import InputError
from scrubjay.language.times import split_time
from scrubjay.language.wall_clock import period

NOW = datetime(2030, 3, 6, 9, 0)  # a Wednesday


@pytest.mark.parametrize(
    ("phrase", "start", "end"),
    [
        ("at 15:10 yesterday", "05 15:10", "05 15:11"),
        ("at 15:10", "05 15:10", "05 15:11"),
        ("at 8:30", "06 08:30", "06 08:31"),
        ("yesterday at 3 pm", "05 15:00", "05 15:01"),
        ("yesterday afternoon at 3:10", "05 15:10", "05 15:11"),
        ("at 2:00 last night", "06 02:00", "06 02:01"),
        ("last night", "05 18:00", "06 06:00"),
        ("between 23:00 and 1:00 on Monday", "04 23:00", "05 01:00"),
        ("since midnight", "06 00:00", "06 09:00"),
        ("on 2030-03-01 at noon", "01 12:00", "01 12:01"),
        ("before 8 am today", "06 00:00", "06 08:00"),
        ("yesterday before noon", "05 00:00", "05 12:00"),
        ("before 5 pm", "06 00:00", "06 17:00"),
        ("before midnight yesterday", "05 00:00", "06 00:00"),
        ("before midnight last night", "05 18:00", "06 00:00"),
        ("after 7:00", "06 07:00", "06 09:00"),
        ("after midnight", "06 00:00", "06 09:00"),
        ("after 3 pm yesterday", "05 15:00", "06 00:00"),
        ("after 11 last night", "05 23:00", "06 06:00"),
        ("just after 7 am", "06 07:00", "06 07:15"),
        ("since yesterday", "05 00:00", "06 09:00"),
        ("since Monday", "04 00:00", "06 09:00"),
        ("since 6 pm yesterday", "05 18:00", "06 09:00"),
        ("after Monday", "05 00:00", "06 09:00"),
        ("two days ago", "04 00:00", "05 00:00"),
        ("the day before yesterday", "04 00:00", "05 00:00"),
        ("two nights ago", "04 18:00", "05 06:00"),
        ("overnight", "05 18:00", "06 06:00"),
        ("during the night", "05 18:00", "06 06:00"),
        ("this morning", "06 00:00", "06 12:00"),
        ("Monday evening", "04 18:00", "05 00:00"),
        ("last weekend", "02 00:00", "04 00:00"),
        ("over the weekend", "02 00:00", "04 00:00"),
        ("this week", "04 00:00", "11 00:00"),
        ("in the past three days", "03 09:00", "06 09:00"),
        ("on March 2nd", "02 00:00", "03 00:00"),
        ("on 2 March at 4.30pm", "02 16:30", "02 16:31"),
        ("around half past seven this morning", "06 07:15", "06 07:45"),
        ("at nine thirty pm", "05 21:30", "05 21:31"),
        ("yesterday at 3 o'clock", "05 15:00", "05 15:01"),
        ("yesterday at 3 in the morning", "05 03:00", "05 03:01"),
        ("between 2 and 4 pm yesterday", "05 14:00", "05 16:00"),
        ("between 11 and 1 pm yesterday", "05 11:00", "05 13:00"),
        ("between 8 and 10 pm yesterday", "05 20:00", "05 22:00"),
        ("from 9 to 5 yesterday", "05 09:00", "05 17:00"),
        ("after 2 pm and before 4 pm yesterday", "05 14:00", "05 16:00"),
        ("between 10 pm yesterday and 6 am today", "05 22:00", "06 06:00"),
        ("from Saturday to Monday", "02 00:00", "05 00:00"),
    ],
)
def test_times_of_day(phrase, start, end):
    when, rest = split_time(f"Who came {phrase}?", live=True, wall=True)
    assert [moment.strftime("%d %H:%M") for moment in period(when.anchor, NOW)] == [start, end]
    assert rest == "Who came?"


def test_a_day_and_its_hour_may_stand_apart():
    when, rest = split_time("Yesterday, who came at 3 pm?", live=True, wall=True)
    assert (period(when.anchor, NOW)[0], rest) == (datetime(2030, 3, 5, 15), "who came?")


@pytest.mark.parametrize(
    "phrase", ["at 25:10", "on February 30", "at dawn", "3 weeks back", "at 3 pm last week"]
)
def test_a_time_that_cannot_be_read_is_refused(phrase):
    with pytest.raises(InputError, match=phrase):
        period(phrase, NOW)
