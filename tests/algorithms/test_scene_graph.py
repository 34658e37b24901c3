from hypothesis import given
from hypothesis import strategies as st

from scrubjay.algorithms.scene_graph import describe, merge, relation
from scrubjay.records import Box

BOXES = st.builds(
    lambda label, x, y, w, h, score: Box(label, x, y, x + w, y + h, score),
    st.sampled_from(["cat", "dog"]),
    *[st.floats(0, 0.5)] * 2,
    *[st.floats(0.05, 0.5)] * 2,
    st.floats(0.1, 1),
)


def test_boxes_become_counts_places_and_relations():
    boxes = [
        Box("cat", 0.0, 0.7, 0.2, 0.9, 0.9),
        Box("cat", 0.01, 0.7, 0.21, 0.9, 0.8),
        Box("lamp", 0.7, 0.4, 0.9, 0.6, 0.5),
    ]
    assert describe(merge(boxes), ["count", "location", "relation"]) == (
        "Number of cat: 1. Number of lamp: 1. The cat is at the bottom left. "
        "The lamp is at the right. The cat is left of the lamp."
    )


@given(st.lists(BOXES, max_size=12))
def test_finding_every_box_twice_changes_no_count(boxes):
    assert merge(boxes * 2) == merge(boxes) == merge(merge(boxes))


@given(BOXES, BOXES)
def test_relations_are_mutual(one, other):
    pairs = [{"left of", "right of"}, {"above", "below"}, {"overlapping"}]
    assert {relation(one, other), relation(other, one)} in pairs
