from hypothesis import given
from hypothesis import strategies as st

from scrubjay.language.options import number, sequences, without_letters


@given(st.permutations(range(3)), st.sampled_from([", then ", " --> ", " followed by ", ", "]))
def test_sequences_are_read_whatever_joins_them(order, joint):
    events = ["a red tram", "two cows", "the boat"]
    options = [joint.join(events), joint.join(events[i] for i in order)]
    assert sequences("In which order?", options) == (events, [[0, 1, 2], list(order)])


def test_numbered_events_are_read_from_the_question():
    found = sequences("Put in order: (1)A man bows; (2)A dog barks.", ["2->1", "1->2"])
    assert found == (["A man bows", "A dog barks"], [[1, 0], [0, 1]])


def test_letters_are_dropped_only_if_every_option_has_its_own():
    assert without_letters(["A. tea", "(B) coffee"]) == ["tea", "coffee"]
    assert without_letters(["A.Lebrun.", "Ma Lin."]) == ["A.Lebrun.", "Ma Lin."]
    assert [number(text) for text in ("Twice.", "3 times", "none", "many")] == [2, 3, 0, None]
