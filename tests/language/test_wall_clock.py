from datetime import datetime

import pytest

from scrubjay.errors import InputError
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
    ],
)
def test_times_of_day(phrase, start, end):
    assert [moment.strftime("%d %H:%M") for moment in period(phrase, NOW)] == [start, end]


def test_an_impossible_time_is_refused():
    with pytest.raises(InputError, match="25:10"):
        period("at 25:10", NOW)
