import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.language.options import number, sequences, without_letters
from scrubjay.language.rules import plan_by_rules
from scrubjay.text import terms

TOOLS = ["asr", "ocr", "ranker", "windows", "detect", "mine"]


def plan(question, options=(), live=False, wall=False):
    return plan_by_rules(question, options, TOOLS, live=live, wall=wall)


@pytest.mark.parametrize(
    ("question", "start_s", "end_s", "from_end"),
    [
        ("What is on screen at 12:30?", 750, 750, False),
        ("Around the 1:02:03 mark, who is there?", 3723, 3723, False),
        ("What happens from 01:10-01:40?", 70, 100, False),
        ("What do we see between 2 minutes and 3 minutes?", 120, 180, False),
        ("What is shown two minutes into the video?", 120, 120, False),
        ("What appears at 3 minutes and 5 seconds?", 185, 185, False),
        ("Who speaks in the first 30 seconds?", 0, 30, False),
        ("What is shown in the last minute?", 0, 60, True),
        ("What was there ten seconds ago?", 10, 10, True),
    ],
)
def test_clock_times(question, start_s, end_s, from_end):
    when = plan(question).when
    assert (when.kind, when.start_s, when.end_s, when.from_end) == (
        "clock",
        start_s,
        end_s,
        from_end,
    )


@pytest.mark.parametrize(
    ("question", "kind", "anchor", "said"),
    [
        ("How does the video begin?", "start", "", False),
        ("What is shown at the very end?", "end", "", False),
        ("What comes just after the scene with the red tram?", "after", "the red tram", False),
        ("Once we have seen a red tram, what is next?", "after", "a red tram", False),
        ("Which shot precedes a red tram?", "before", "a red tram", False),
        ("A red tram is followed by what?", "after", "A red tram", False),
        ("What does the red tram follow?", "before", "the red tram", False),
        ("What is visible while she talks about the budget?", "during", "the budget", True),
        ("When the word 'harvest' is spoken, what do we see?", "during", "harvest", True),
        ("What does he say after mentioning the budget?", "after", "the budget", True),
        ("What stands at the end of the road?", "any", "", False),
        ("When does the library reopen?", "any", "", False),
        ("Which train leaves at 10:30 pm?", "any", "", False),
        ("Which of the following is the dog's toy?", "any", "", False),
        ("Where does she live now?", "any", "", False),
    ],
)
def test_times_named_by_what_happens(question, kind, anchor, said):
    when = plan(question).when
    assert (when.kind, when.anchor, when.said) == (kind, anchor, said)


@pytest.mark.parametrize(
    ("question", "goal", "look", "queries"),
    [
        ("What colour is the tram?", "fact", "best", ["the tram"]),
        ("How many times does a tram appear?", "occurrences", "all", ["a tram"]),
        ("How many different dogs are there in total?", "individuals", "all", ["dogs"]),
        ("Which way is the tram moving?", "fact", "motion", ["the tram moving"]),
        ("When is the tram last seen?", "time", "last", ["the tram"]),
        ("Which comes first, the tram or the boat?", "order", "best", ["the tram", "the boat"]),
        (
            "In what order do a tram, a boat and a cow appear?",
            "order",
            "best",
            ["a tram", "a boat", "a cow"],
        ),
        ("Is anything unusual in this footage?", "scene", "unusual", []),
        ("What is this video about?", "scene", "coverage", []),
    ],
)
def test_ways_to_look(question, goal, look, queries):
    made = plan(question)
    assert (made.goal, made.look, made.queries) == (goal, look, queries)


def test_each_option_is_a_query_when_one_must_be_missing():
    made = plan("Which of these isn't shown at any point?", ["a tram", "a boat"])
    assert (made.goal, made.queries) == ("absent", ["a tram", "a boat"])


def test_detection_is_asked_for_counts_and_sides_only():
    assert plan("How many wine glasses are on the shelf?").objects == ["wine glass"]
    assert plan("Is the lamp to the left of the sofa?").objects == ["lamp", "sofa"]
    assert plan("What colour is the lamp?").request("detect") is None


def test_a_users_tool_is_given_the_question():
    assert plan("Why is it shut?").request("mine") == "Why is it shut?"


def test_urgency_follows_the_tense_and_needs_no_word_like_now():
    asked = [
        "What is on screen?",
        "What is he holding?",
        "How much is the soup?",
        "Who opened the door?",
    ]
    assert [plan(question, live=True).urgency for question in asked] == [1, 0.8, 0.5, 0.1]


def test_on_a_camera_a_clock_time_is_a_time_of_day():
    when = plan("Who came to the door at 15:10 yesterday?", live=True, wall=True).when
    assert (when.kind, when.anchor) == ("wall", "at 15:10 yesterday")


WORDS = "what when after before how many times last first at 1:30 ago the is"
WORDS += " , ? ( ) (1) (2) ' says now or and left of in order"


@given(
    st.one_of(
        st.text(min_size=1), st.lists(st.sampled_from(WORDS.split()), min_size=1).map(" ".join)
    ).filter(terms),
    st.lists(st.text(min_size=1), max_size=4),
    st.booleans(),
    st.booleans(),
)
def test_any_text_gets_a_plan_that_asks_something_of_a_tool(question, options, live, wall):
    made = plan(question, options, live, wall)
    assert {request.tool for request in made.requests} > {"mine"}
    assert sum(made.weights) == pytest.approx(1)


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
