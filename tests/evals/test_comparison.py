import json

import pytest
from typer.testing import CliRunner

from scrubjay import Settings, evals
from scrubjay.cli import app
from scrubjay.evals.suite import Question, Result
from scrubjay.evals.summary import append_result


def saved(folder, vision, *rows, measure="correct"):
    """Each row is a question's split, its score and its time."""
    folder.mkdir()
    settings = {"preset": "default", "cache": False}
    recipe = {"settings": settings, "models": {"vision": vision, "ocr": "same"}, "ranker": vision}
    (folder / "run.json").write_text(json.dumps({"recipe": recipe}))
    for i, (split, score, seconds) in enumerate(rows):
        question = Question(id=str(i), videos=["v"], question=str(i), marking="none", split=split)
        append_result(folder, Result(question=question, seconds=seconds, **{measure: score}))
    return str(folder)


def test_time_and_accuracy_are_taken_over_the_same_questions(tmp_path):
    first = saved(tmp_path / "a", "small", ("tune", 1, 0.1), ("check", 1, 2), ("check", 1, 0.1))
    second = saved(tmp_path / "b", "large", ("tune", 1, 90), ("check", 0, 16), ("check", None, 0))
    arguments = ["compare", first, second, "--split", "check"]
    figures = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)
    assert (figures["difference"]["size"], figures["second"], figures["time_ratio"]) == (1, 0, 8)
    shown = CliRunner().invoke(app, arguments).stdout
    assert "8.00 times" in shown
    assert "small against large" in shown


def test_runs_on_reference_answers_are_compared_by_rouge(tmp_path):
    first = saved(tmp_path / "a", "m", ("", 0.3, 1), measure="rouge_1")
    second = saved(tmp_path / "b", "m", ("", 0.1, 1), measure="rouge_1")
    comparison = evals.compare(first, second)
    assert (comparison.measure, comparison.difference.value) == ("rouge_1", pytest.approx(0.2))


def test_qsvideo_grades_every_frame_and_not_a_shortlist():
    assert Settings(preset="qsvideo", switches={"scorer": "vlm"}).method.shortlist is None
