import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.algorithms.motion import SIZE, inside, moved
from scrubjay.algorithms.tracking import MAX_POINTS, thinned
from scrubjay.language.movers import movers_in
from scrubjay.records import Box
from scrubjay.tools.sightings.following import Follower, is_confirmed

SCENE = np.random.default_rng(0).integers(60, 160, (9, 16, 3), np.uint8).repeat(10, 0).repeat(10, 1)


def followed(scenes):
    """The confirmed tracklets, and how often the detector ran. Each scene is a list of boxes."""
    follower, ended, calls = Follower(), [], []
    for step, boxes in enumerate(scenes):
        glance = SCENE.copy()
        for box in boxes:
            inside(glance, box)[:] = 255 * (box.top < 0.4)
        ended += follower.step(step / 4, glance, lambda boxes=boxes: calls.append(1) or boxes)
    return [t for t in ended + follower.tracklets if is_confirmed(t)], len(calls)


def walker(x, top=0.3):
    return Box("person", x, top, x + 0.1, top + 0.3, 0.99)


@given(st.floats(0.7, 1.3), st.integers(-1, 1), st.integers(-1, 1))
def test_exposure_and_shake_are_not_motion(gain, across, down):
    after = (np.roll(SCENE, (down, across), (0, 1)) * gain).astype(np.uint8)
    assert not moved(SCENE, after)[1:-1, 1:-1].any()


@given(st.integers(12, 40))
def test_two_who_cross_keep_their_own_paths(steps):
    places = np.linspace(0.05, 0.85, steps)
    (one, other), _ = followed([[walker(x), walker(0.9 - x, 0.45)] for x in places])
    assert (one.box.left > 0.7, other.box.left < 0.2) == (True, True)


def test_one_who_is_hidden_for_a_moment_or_stands_still_is_one():
    going = [[walker(x)] * (not 0.4 < x < 0.5) for x in np.arange(0.1, 0.7, 0.025)]
    [tracklet], calls = followed([*going, *[going[-1]] * 2400])
    assert tracklet.seen_s > 600
    assert calls < len(going)


def test_a_spot_that_always_flickers_stops_waking_the_detector():
    follower, calls = Follower(), []
    for step in range(400):
        glance = SCENE.copy()
        glance[:6, :12] = 255 * (step % 3 == 0)
        follower.step(step / 4, glance, lambda: calls.append(1) or [])
    assert len(calls) < 12
    assert glance.shape[1::-1] == SIZE


@given(st.lists(st.floats(0, 1), min_size=2, max_size=80))
def test_a_path_stays_short_and_keeps_its_ends(places):
    path = [[float(t), x, x, x, x] for t, x in enumerate(places)]
    kept = thinned(path)
    assert len(kept) == min(len(path), MAX_POINTS)
    assert (kept[0], kept[-2:]) == (path[0], path[-2:])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("when did the third silver van arrive", {"sort": "van", "colour": "grey", "ordinal": 2}),
        ("were three buses there at once", {"amount": 3, "sort": "bus", "rest": ()}),
        (
            "did a postal worker or a child wave",
            {"sort": "child", "rest": ("postal", "worker", "wave")},
        ),
        ("the fire truck", {"qualifier": "fire", "rest": ()}),
    ],
)
def test_what_a_question_asks_of_movers(text, expected):
    movers = movers_in(text)
    assert {name: getattr(movers, name) for name in expected} == expected
