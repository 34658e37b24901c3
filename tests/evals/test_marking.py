import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.evals.marking import mark, recalled
from scrubjay.evals.statistics import bootstrap, clusters, proportion
from scrubjay.evals.suite import Question
from scrubjay.evidence import Answer, Citation


def question(id_="1", **fields):
    return Question(**{"id": id_, "videos": ["v"], "question": id_, "marking": "contains"} | fields)


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        ("About 15 kilos.", 1),
        ("FIFTEEN", 1),
        ("150", 0),
        ("$15.20", 0),
        ("15 or 50", 0),
        ("15" + " and" * 25, 0),
    ],
)
def test_an_open_reply_is_matched_by_whole_words(reply, right):
    assert (
        mark(question(accept=["15", "fifteen"], reject=["50"]), Answer(text=reply, found=True))
        == right
    )


def test_a_task_for_a_judge_is_not_scored_without_one():
    assert (
        mark(question(marking="judge", accept=["A text."]), Answer(text="A text.", found=True))
        is None
    )


def test_a_citation_is_recalled_if_half_of_it_is_near_a_span_and_it_is_among_the_first_five():
    near, far = (
        Citation(video="v", start_s=s, end_s=s + 8, track="t", text="") for s in (18, 18.1)
    )
    assert [recalled(c, [(10, 20)]) for c in ([far] * 4 + [near], [far], [far] * 5 + [near])] == [
        True,
        False,
        False,
    ]


def test_questions_on_overlapping_evidence_are_one_cluster():
    found = clusters(
        [question(str(i), spans=[span]) for i, span in enumerate([(0, 9), (5, 12), (12, 20)])]
    )
    assert found["0"] == found["1"] != found["2"]


def test_twins_do_not_narrow_an_interval():
    marks = np.random.default_rng(0).integers(0, 2, 40)
    alone, twinned = (
        bootstrap(marks, range(40)),
        bootstrap(np.repeat(marks, 4), np.repeat(range(40), 4).tolist()),
    )
    assert twinned[:3] == alone[:3]
    assert alone.high - alone.low == pytest.approx(2 * 1.96 * marks.std() / 40**0.5, rel=0.15)


@given(st.lists(st.sampled_from([0.0, 1.0]), min_size=1, max_size=50))
def test_an_interval_holds_its_estimate_and_has_width(marks):
    value, low, high, _ = proportion(marks, range(len(marks)))
    assert 0 <= low <= value + 1e-9 <= high + 2e-9 <= 1 + 2e-9
    assert high - low > 0.05
