import json
import runpy

import pytest

from scrubjay import evals
from tests.footage import ROOT


@pytest.mark.parametrize("kind", ["times", "in_all", "last_time", "motion", "unusual"])
def test_each_way_to_look_answers_its_kind_of_question(tmp_path, maker, kind):
    (tmp_path / "suite.jsonl").write_text(json.dumps(maker["row"](tmp_path, maker[kind], seed=0)))
    [result] = evals.evaluate(tmp_path / "suite.jsonl", out=tmp_path / "run").results
    assert (result.correct, result.recalled) == (1, True)


@pytest.fixture(scope="module")
def maker():
    return runpy.run_path(str(ROOT / "evals" / "looks" / "make_suite.py"))
