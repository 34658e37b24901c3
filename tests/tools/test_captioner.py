import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.language_models import FakeListChatModel

import scrubjay
from scrubjay.algorithms.divergence import divergence, published_divergence
from tests.footage import photo, write

LIKELY = np.full(40, -0.3, np.float32)


def unlikely_at(z):
    log_probs = LIKELY.copy()
    log_probs[z] = -6
    return log_probs


@given(st.integers(0, 39))
def test_divergence_is_found_at_any_token_and_as_published_only_after_twenty(z):
    assert divergence(unlikely_at(z), LIKELY) == z
    assert published_divergence(unlikely_at(z), LIKELY) == (z if z >= 20 else 40)


def test_a_token_that_the_model_would_choose_again_is_no_divergence():
    assert divergence(unlikely_at(25), best=unlikely_at(25)) == 40


def test_a_caption_is_reused_while_the_scene_lasts_and_never_across_a_cut(tmp_path):
    video = write(tmp_path / "v.mp4", [(34, photo("cat")), (2, photo("rocket"))], rate=4)
    first, second, third = scrubjay.export(video, "caption")
    assert "cat" in first.text
    assert (second.text, second.data["reused"]) == (first.text, first.data["tokens"])
    assert third.data["reused"] == 0
    assert "rocket" in third.text
    assert "cat" not in third.text.split()


def test_a_model_with_no_token_probabilities_captions_afresh(tmp_path):
    video = write(tmp_path / "v.mp4", [(34, photo("coffee"))], rate=4)
    settings = scrubjay.Settings(vision_model=FakeListChatModel(responses=["A cup.", "A saucer."]))
    assert [r.text for r in scrubjay.export(video, "caption", settings=settings)] == [
        "A cup.",
        "A saucer.",
    ]
