"""Sampling by change, and reading the screen."""

import numpy as np
from PIL import Image

import scrubjay
from scrubjay.tools.frames import Sampler
from tests.footage import open_store, photo, sign, spans, write


def test_a_one_second_shot_is_kept_and_a_long_still_costs_nothing(tmp_path):
    shots = [(200.5, photo("cat")), (1, photo("rocket")), (200, photo("cat"))]
    video = write(tmp_path / "v.mp4", shots, rate=2)
    scrubjay.index_video(video)
    with open_store(video) as store:
        assert [r.start_s for r in store.records("frames")] == [0, 200.5, 201.5]
        assert [r.start_s for r in store.records("embedding")] == [0, 200.5, 201.5]


def test_one_changed_character_on_a_full_hd_screen_is_a_new_span(tmp_path):
    page = "Quarterly review\nRevenue is up\nOrder number 481{}\nQuestions welcome"
    slides = [sign(page.format(n), size=(1920, 1080), font=22) for n in (6, 7)]
    video = write(tmp_path / "v.mp4", [(2, slides[0]), (1, slides[1]), (2, slides[0])], rate=4)
    assert spans(scrubjay.export(video, "text")) == [
        (0, 2, page.format(6)),
        (2, 3, page.format(7)),
        (3, 5, page.format(6)),
    ]


def test_text_stays_one_span_beside_something_that_moves(tmp_path):
    rng, shots = np.random.default_rng(0), []
    for _ in range(24):
        frame = sign("Gate closes at noon")
        frame.paste(
            Image.fromarray(rng.integers(0, 255, (4, 4, 3), np.uint8)).resize((150, 120)),
            (480, 230),
        )
        shots.append((0.25, frame))
    video = write(tmp_path / "v.mp4", [*shots, (2, sign(""))], rate=4)
    assert spans(scrubjay.export(video, "text")) == [(0, 6, "Gate closes at noon")]


def test_new_text_is_timed_exactly_beside_a_creeping_progress_bar(tmp_path):
    shots = []
    for look in range(16):
        shots.append((0.25, sign("Harbour" if look < 9 else "Airport")))
        shots[-1][1].paste("white", (0, 354, 8 * look, 360))
    records = scrubjay.export(write(tmp_path / "v.mp4", shots, rate=4), "text")
    assert [(r.start_s, r.text) for r in records] == [(0, "Harbour"), (2.25, "Airport")]


def test_an_hour_of_busy_footage_stays_within_the_size_budget():
    sampler, stored = Sampler(), 0
    for look in range(4 * 3600):
        if sampler.judge(look / 4, step=0.5, drift=0.9):
            sampler.kept(look / 4, 90_000, moving=True)
            stored += 90_000
    assert 100e6 < stored < 140e6
