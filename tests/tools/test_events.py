import pytest
from hypothesis import given
from hypothesis import strategies as st

import scrubjay
from scrubjay.algorithms.boundaries import depths, is_boundary
from tests.footage import open_store, photo, write


def test_depth_is_the_squared_drop_from_the_peaks_on_both_sides():
    assert depths([0.8, 0.9, 0.7, 0.5, 1.0, 0.6])[3] == pytest.approx((0.9 + 1.0 - 2 * 0.5) ** 2)


@given(st.lists(st.floats(0.9, 1), min_size=3, max_size=8), st.booleans())
def test_the_floor_keeps_boundaries_out_of_a_steady_scene(similarities, cut):
    assert not is_boundary(similarities, cut=cut)


@given(st.lists(st.floats(0.95, 1), min_size=1, max_size=6), st.floats(0, 0.5))
def test_a_deep_valley_is_a_boundary(before, valley):
    assert is_boundary([*before, valley, 1.0], cut=False)


def test_events_end_at_cuts_and_a_still_picture_only_at_the_longest(tmp_path):
    video = write(
        tmp_path / "v.mp4", [(3, photo("cat")), (40, photo("rocket")), (1, photo("coffee"))], rate=4
    )
    scrubjay.index_video(video)
    with open_store(video) as store:
        assert [(*r.span, r.data["opened"]) for r in store.records("events")] == [
            (0, 3, "start"),
            (3, 33, "boundary"),
            (33, 43, "longest"),
            (43, 44, "boundary"),
        ]
