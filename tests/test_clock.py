import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.clock import format_time, parse_time
from scrubjay.errors import InputError


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [
        ("90", 90),
        ("1:30", 90),
        ("01:01:30", 3690),
        ("90s", 90),
        ("1m30s", 90),
        (" 1 h 5 min ", 3900),
        ("101:21", 6081),
        ("1:30.5", 90.5),
        ("90,5", 90.5),
        ("00:00:05,250", 5.25),
        ("１：３０", 90),
        (12, 12),
    ],
)
def test_times_are_read_as_people_type_them(typed, seconds):
    assert parse_time(typed) == seconds


@pytest.mark.parametrize(
    "typed", ["", "soon", "-5", "1:75", "1:75:00", "nan", "1,234", -1, float("nan")]
)
def test_what_is_no_time_is_refused(typed):
    with pytest.raises(InputError, match="time"):
        parse_time(typed)


@given(st.integers(0, 10**6))
def test_a_printed_time_reads_back(seconds):
    assert parse_time(format_time(seconds)) == seconds
