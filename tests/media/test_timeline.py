import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.media.timeline import Timeline

JUMPS = st.one_of(st.floats(-1e5, -2), st.floats(15, 1e5))


@given(
    st.floats(0, 1e5), st.dictionaries(st.integers(1, 19).map(lambda n: 5 * n), JUMPS, max_size=5)
)
def test_two_streams_run_on_in_step_across_any_jumps(origin_s, jumps):
    timeline, shift_s = Timeline(origin_s, may_jump=True), origin_s
    for packet in range(100):
        shift_s += jumps.get(packet, 0)
        for stream in (0, 1):
            stamp_s = packet / 10 + shift_s
            assert stamp_s + timeline.offset(stream, stamp_s, 0.1) == pytest.approx(
                packet / 10, abs=1e-6
            )


def test_a_long_still_is_no_jump_where_the_clock_is_trusted():
    timeline = Timeline(0, may_jump=False)
    assert [timeline.offset(0, time_s, 0.1) for time_s in (0, 600)] == [0, 0]
