import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay import Evidence, Tool, build_graph
from scrubjay.algorithms.fusion import BYTES_PER_TOKEN, weigh, within_budget

EVIDENCE = st.builds(
    lambda start_s, text, score: Evidence(
        start_s=start_s, end_s=start_s + 1, text=text, score=score
    ),
    st.floats(0, 100),
    st.text(max_size=80),
    st.floats(0, 1),
)


@pytest.mark.parametrize(
    ("urgency", "similarities", "composite", "depth"),
    [(1.0, [], 1.0, 0), (0.5, [0.1, 0.6, 0.5, 0.4], 0.5, 3), (0.1, [0.8, 0.8, 0.8], 0.15, 5)],
)
def test_urgency_and_history_choose_the_depth(urgency, similarities, composite, depth):
    fusion = weigh(urgency, similarities)
    assert (fusion.composite, fusion.depth) == (pytest.approx(composite), depth)


@given(st.lists(EVIDENCE), st.integers(1, 100))
def test_what_is_kept_fits_the_budget_in_time_order(evidence, tokens):
    kept = within_budget(evidence, tokens)
    assert sum(len(item.text.encode()) for item in kept) <= tokens * BYTES_PER_TOKEN
    assert [item.start_s for item in kept] == sorted(item.start_s for item in kept)


def test_the_best_evidence_gets_the_room():
    weak, strong = (Evidence(start_s=i, end_s=9, text="x" * 30, score=i / 2) for i in (1, 2))
    assert within_budget([weak, strong], 10) == [strong]


def test_the_depth_limits_a_tools_history_and_shows_in_the_trace(demo):
    class Chatty(Tool):
        name = "chatty"

        def gather(self, inquiry):
            return [Evidence(start_s=i, end_s=i + 1, text="Hum.", score=0.2) for i in range(8)]

    graph, kept = build_graph(tools=[Chatty]), {}
    for question in ("What is this thing standing on?", "Where was the new gallery opening?"):
        state = graph.invoke({"video": demo, "question": question, "at": 36})
        kept[state["fusion"].depth] = sum(item.track == "chatty" for item in state["evidence"])
    assert kept == {0: 0, 5: 5}
