import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.algorithms import selection
from scrubjay.records import Span

SEEDS = st.integers(0, 10**6)


def random_frames(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(1, 60)
    windows = selection.cut_windows(np.sort(rng.uniform(0, 100, count)), Span(0, 100), 8)
    return windows, rng.random(count), rng.normal(size=(count, 6))


def test_anchors_go_by_relevance_and_their_neighbours_by_distance_too():
    windows = np.array([0, 0, 1, 2, 2, 3, 3])
    relevance = np.array([0.50, 0.48, 1.0, 0.5, 0.0, 0.6, 0.58])
    features = np.array([[0.0], [9.0], [0.0], [0.0], [9.0], [0.0], [9.0]])
    # Window 0 trades a little relevance for distance; window 2 will not trade a lot; window 3 is
    # out of the first anchor's reach, so it is an anchor itself.
    assert selection.anchor_and_neighbours(windows, relevance, features) == [2, 1, 3, 5]


def test_on_a_stream_each_window_is_measured_against_the_frame_just_chosen():
    windows = np.array([0, 0, 1, 1, 2, 2])
    relevance = np.array([0.5, 0.5, 0.5, 0.5, 0.0, 1.0])
    features = np.array([[9.0], [0.0], [0.0], [9.0], [5.0], [0.0]])
    assert selection.newest_first(windows, relevance, features) == [5, 3, 1]


@given(SEEDS)
def test_every_window_with_frames_gives_exactly_one(seed):
    windows, relevance, features = random_frames(seed)
    recorded = selection.anchor_and_neighbours(windows, relevance, features)
    assert sorted(windows[recorded]) == sorted(set(windows))
    assert recorded[0] == relevance.argmax()
    assert (
        list(windows[selection.newest_first(windows, relevance, features)])
        == sorted(set(windows))[::-1]
    )


@given(SEEDS)
def test_the_scale_of_relevance_or_features_changes_nothing(seed):
    windows, relevance, features = random_frames(seed)
    assert selection.anchor_and_neighbours(windows, relevance, features) == (
        selection.anchor_and_neighbours(windows, 4 * relevance + 1, 1024 * features)
    )


@given(SEEDS)
def test_the_default_takes_no_irrelevant_frame_to_fill_its_count(seed):
    _, relevance, features = random_frames(seed)
    chosen = selection.relevant(10 * relevance, features, count=8, margin=1)
    close = set(np.flatnonzero(relevance >= relevance.max() - 0.1))
    assert set(chosen) <= close
    assert len(set(chosen)) == min(8, len(close))


def test_coverage_takes_each_long_scene_and_the_unusual_frame_is_the_brief_one():
    features = np.eye(4)[[0] * 9 + [1] * 6 + [3] + [2] * 5]
    weights = np.ones(len(features))
    assert {int(features[i].argmax()) for i in selection.spread(features, weights, 3)} == {0, 1, 2}
    assert selection.unusual(features, weights, 3) == [15]
