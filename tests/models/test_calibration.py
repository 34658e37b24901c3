"""Other models' scores come to mean what the default models' do."""

import json

import numpy as np
import pytest
from langchain_core.language_models import FakeListChatModel

from scrubjay import Settings
from scrubjay.algorithms.boundaries import scenes
from scrubjay.evidence import to_score
from scrubjay.models import fitting
from scrubjay.models.calibration import ANCHORS, DEFAULTS, DINO_CUT, OWL_CUT
from scrubjay.models.hub import fetch
from scrubjay.models.probes import PROBES, SAMPLES
from scrubjay.models.registry import Models
from scrubjay.records import Record, Span
from scrubjay.strategies.small.presence import NOT_SHOWN
from scrubjay.tools.alerts import SAME_MEANING
from tests.footage import photo

OTHER = "sentence-transformers/all-MiniLM-L6-v2"
ALARM = ["The building is on fire.", "There is a fire in the building!", "Lunch is at noon."]


class Huddled:
    """A default embedding with all its cosines between 0.8 and 1, as some models have them."""

    batch_size = 1

    def __init__(self, inner):
        self.inner, self.calls = inner, 0

    def embed(self, texts):
        return self._huddled(self.inner.embed(texts))

    def embed_images(self, images):
        return self._huddled(self.inner.embed_images(images))

    def embed_texts(self, texts):
        return self._huddled(self.inner.embed_texts(texts))

    def log_odds(self, similarity):
        return 40 * similarity - 20

    def _huddled(self, vectors):
        self.calls += 1
        return np.hstack([0.2**0.5 * vectors, np.full((len(vectors), 1), 0.8**0.5, np.float32)])


def likenesses(models):
    vectors = models.embed_text(ALARM)
    return models.scale("text_likeness").apply(vectors[1:] @ vectors[0])


def test_the_default_models_need_no_run(monkeypatch):
    monkeypatch.setattr(Models, "_get", None)
    assert {score: Models(Settings()).scale(score) for score in PROBES} == DEFAULTS


def test_the_samples_are_small():
    assert sum(path.stat().st_size for path in SAMPLES.iterdir()) < 200_000


@pytest.mark.parametrize("score", ["relevance", "extract", "detection"])
def test_the_anchors_are_what_the_default_models_give(models, score):
    probe = PROBES[score]
    wrong, right = ANCHORS[probe.name]
    measured = [float(part.mean()) for part in probe.run(getattr(models, probe.role))]
    assert measured == pytest.approx([wrong, right], abs=0.08 * (right - wrong))


def test_a_rescaled_text_embedding_agrees_with_the_default_and_is_measured_once(models):
    huddled = Huddled(models.text_embedding)
    settings = Settings(text_embedding_model=huddled)
    assert likenesses(Models(settings)) == pytest.approx(likenesses(models), abs=0.02)
    calls = huddled.calls
    Models(settings).scale("text_likeness")
    assert huddled.calls == calls


def test_a_rescaled_image_embedding_sees_the_same_things_and_scenes(models):
    other = Models(Settings(image_embedding_model=Huddled(models.image_embedding)))
    pictures = other.image_embedding.embed_images([photo("cat"), photo("coffee")])
    cosines = pictures @ other.image_embedding.embed_texts(["a kitten"])[0]
    assert other.image_embedding.log_odds(cosines).min() > 0  # raw, both would pass for kittens
    cat, coffee = other.match_odds(cosines)
    assert to_score(cat) > NOT_SHOWN > to_score(coffee)
    own = models.match_odds((cosines - 0.8) / 0.2, "search_match")
    assert other.match_odds(cosines, "search_match") == pytest.approx(own, abs=0.3)

    records = [Record(i, i + 1, vector=vector) for i, vector in enumerate(pictures)]
    records[1].data["cut"] = True
    assert scenes(records, other.scale("picture_likeness").apply) == [Span(0, 1), Span(1, 2)]


def test_a_rescaled_cross_encoder_gives_the_same_probabilities(models):
    class Timid:
        def relevance(self, question, passages):
            return models.relevance.relevance(question, passages) / 10 + 5

    scale, default = Models(Settings(relevance_model=Timid())).scale("relevance"), DEFAULTS
    for raw in (-9.0, -2.0, 6.0):
        expected = default["relevance"].probability(raw)
        assert scale.probability(raw / 10 + 5) == pytest.approx(expected, abs=0.02)


def test_another_real_model_is_measured_once_for_each_revision(tmp_path, monkeypatch):
    folder, kept = tmp_path / "model", tmp_path / "calibration"
    folder.mkdir()
    for path in fetch(OTHER, "text_embedding").iterdir():
        (folder / path.name).symlink_to(path)

    def in_a_new_process(name):
        monkeypatch.setattr(fitting, "_fits", {})
        return Models(Settings(text_embedding_model=name, model_cache=tmp_path))

    same, unrelated = likenesses(other := in_a_new_process(OTHER))
    assert same > SAME_MEANING > 0.3 > unrelated
    [path] = kept.iterdir()
    assert json.loads(path.read_bytes())["model"] == OTHER
    with monkeypatch.context() as patch:
        patch.setattr(Models, "_get", None)
        assert in_a_new_process(OTHER).scale("text_likeness") == other.scale("text_likeness")
    path.write_text('{"zero": 0, "unit": 0}')
    assert in_a_new_process(OTHER).scale("text_likeness") == other.scale("text_likeness")

    in_a_new_process(str(folder)).scale("text_likeness")
    (folder / "notes.txt").write_text("Trained again.")
    in_a_new_process(str(folder)).scale("text_likeness")
    assert len(list(kept.iterdir())) == 3


def test_a_detector_with_a_higher_cut_keeps_its_weakest_box_weak():
    scores = np.zeros(12), np.full(4, 0.8)
    fit = fitting.fitted(scores, ANCHORS["boxes"], (DINO_CUT, OWL_CUT))
    assert [fit.apply(DINO_CUT), fit.apply(0.8)] == pytest.approx([OWL_CUT, ANCHORS["boxes"][1]])


def test_a_chat_model_is_never_asked_since_it_may_charge():
    chat = FakeListChatModel(responses=["Yes", "No"] * 50)
    assert Models(Settings(vision_model=chat)).scale("confirmation").probability(0.0) == 0.5
    assert chat.i == 0


@pytest.mark.parametrize(
    "embed",
    [
        lambda texts: np.ones((len(texts), 4)) / 2,
        lambda texts: np.full((len(texts), 4), np.nan),
        lambda texts: np.random.default_rng(0).normal(size=(len(texts), 64)) / 8,
        lambda texts: [],
        None,
    ],
    ids=["constant", "not a number", "random", "empty", "no method"],
)
def test_a_model_that_tells_nothing_is_read_as_the_default_with_a_warning(embed, caplog):
    model = type("Odd", (), {"embed": staticmethod(embed)} if embed else {})()
    scale = Models(Settings(text_embedding_model=model)).scale("text_likeness")
    assert scale == DEFAULTS["text_likeness"]
    assert "Cannot calibrate the text_embedding model Odd" in caplog.text
