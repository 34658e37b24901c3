import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.language_models import FakeListChatModel
from safetensors.numpy import load_file

import scrubjay
from scrubjay import ScrubjayError, Settings, training
from scrubjay.evals.suite import Question
from scrubjay.models.registry import Models
from scrubjay.tools.ranker import GRADES, grades
from scrubjay.training import run
from scrubjay.training.pairs import Topic, contest, divide, draw
from scrubjay.training.teacher import spread_over_grades
from tests.footage import photo

QUESTIONS = {
    "What colour is the astronaut's suit?": [5, 11],
    "What colour are the cat's eyes?": [11, 17],
    "What colour is the cup of coffee?": [25, 31],
}


@pytest.fixture
def suite(demo, tmp_path):
    rows = [
        {"video": demo, "question": q, "answer": ["x"], "spans": [s]} for q, s in QUESTIONS.items()
    ]
    (tmp_path / "suite.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "suite.jsonl"


@given(st.lists(st.floats(1, 5), min_size=1))
def test_a_grade_spread_over_the_five_keeps_its_mean(means):
    spread = spread_over_grades(np.array(means))
    assert spread.sum(axis=1) == pytest.approx(1)
    assert grades(spread) == pytest.approx(means)


@given(st.integers(0, 10_000))
def test_no_frame_of_a_tested_scene_is_trained_on(seed):
    rng, scene_of = np.random.default_rng(seed), np.arange(60) // 4
    pictures, every = rng.normal(size=(60, 4)).astype(np.float32), []
    for first in rng.integers(0, 57, 10):
        right = np.isin(np.arange(60), range(first, first + 3))
        question = Question(id="", videos=["v"], question="?", marking="none")
        near, odds = np.isin(scene_of, scene_of[right]), rng.normal(size=60).astype(np.float32)
        every.append(
            Topic(question, "v", scrubjay.Plan(), np.arange(60.0), pictures, odds, right, near)
        )
    trained, tested = divide(every, None, seed)
    assert len(trained) + len(tested) == len(every)
    pairs = [pair for example in draw(trained, tested) for pair in example]
    assert not any(topic.near[pair.frame] for topic in tested for pair in pairs)
    assert {pair.topic for pair in pairs if pair.is_right} == set(trained)
    for right, wrong in map(contest, tested):
        assert right.is_right
        assert wrong.topic.odds[wrong.frame] == wrong.topic.odds[~wrong.topic.near].max()


def test_a_run_that_resumes_ends_the_same_and_its_adapter_changes_the_ranker_alone(
    suite, demo, tmp_path, monkeypatch
):
    monkeypatch.setattr(run, "SAVE_EVERY", 1)
    monkeypatch.setattr(run, "FRAMES_A_STEP", 1)

    def crash(label, done, total):
        if label == "Training":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        training.train_ranker(suite, tmp_path / "resumed", steps=2, progress=crash)
    with pytest.raises(ScrubjayError, match="no finished adapter"):
        _ = Models(Settings(ranker_adapter=tmp_path / "resumed")).grader_name
    with pytest.raises(ScrubjayError, match="other steps"):
        training.train_ranker(suite, tmp_path / "resumed", steps=3)
    whole = training.train_ranker(suite, tmp_path / "whole", steps=2)
    monkeypatch.setattr(run, "_wins", lambda *_: 0)  # its adapter is compared, not its score
    resumed = training.train_ranker(suite, tmp_path / "resumed", steps=2)
    assert resumed.losses == pytest.approx(whole.losses[1:])
    assert (whole.tested, whole.embedding, whole.trained_questions) == (1, 1, 2)
    one, other = (load_file(Path(r.adapter, "adapter_model.safetensors")) for r in (resumed, whole))
    assert all(np.allclose(one[name], other[name], atol=1e-6) for name in other)
    assert {name.split(".")[3] for name in other} == {"vision_model", "connector"}

    def chances(model):
        return model.choose([photo("cat")], ["Does this image show a cat? Answer 1 to 5."], GRADES)

    settings = Settings(ranker_adapter=whole.adapter, switches={"shortlist": 2})
    before = chances(Models(Settings()).vision)
    assert not np.allclose(chances(Models(settings).grader), before, atol=1e-4)
    Models(settings).forget()
    assert (chances(Models(settings).vision) == before).all()
    state = scrubjay.build_graph(settings).invoke(
        {"video": demo, "question": "What colour is the cat?"}
    )
    assert any("action" in item.grades for item in state["evidence"])


def test_a_model_can_teach_and_is_asked_once_for_each_pair(suite, demo):
    models = Models(Settings())
    [topic, *_] = run._topics(
        scrubjay.evals.load_suite(suite).questions, "", models, lambda *_: None
    )
    teacher = Models(Settings(vision_model=FakeListChatModel(responses=["5", "2", "4", "1"])))
    for _ in range(2):
        with run.opened(demo, models.settings) as (_, view):
            assert grades(run.teaching.by_model(contest(topic)[0], view, teacher)).tolist() == [
                5,
                2,
                4,
            ]


def test_a_suite_of_one_scene_is_refused(suite, tmp_path):
    suite.write_text(suite.read_text().splitlines()[0])
    with pytest.raises(ScrubjayError, match="at least two scenes"):
        training.train_ranker(suite, tmp_path / "out")
