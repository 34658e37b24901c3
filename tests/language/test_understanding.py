import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrubjay.language.understanding import plan_by_parser
from scrubjay.models.registry import Models
from scrubjay.settings import Settings
from scrubjay.text import terms

TOOLS = ["asr", "ocr", "ranker", "windows", "detect", "mine"]


def plan(question, options=(), live=False, wall=False):
    return plan_by_parser(question, options, TOOLS, Models(Settings()).parser, live=live, wall=wall)


@pytest.mark.parametrize(
    ("question", "operation", "goal", "queries"),
    [
        ("Why didn't the concert happen?", "explain", "fact", ["the concert happen"]),
        ("wat does the clone stamp do", "explain", "fact", ["the clone stamp do"]),
        ("invoice total", "fact", "fact", ["invoice total"]),
        ("when does the shop open", "fact", "fact", ["the shop open"]),
        ("Where in the video does she explain tides?", "when", "time", ["tides"]),
        ("what did they say about hiring", "summary", "fact", ["hiring"]),
        ("Summarize the discussion on the car park.", "summary", "fact", ["the car park"]),
        ("summarize the first 10 minutes", "summary", "scene", []),
        ("summarize what was said", "summary", "scene", []),
        ("summarize what has been said up to now", "summary", "scene", []),
        ("which rivers are mentioned", "list", "list", ["rivers"]),
        ("who signed the lease", "who", "fact", ["signed the lease"]),
        ("what happens when the fuse blows", "explain", "fact", ["the fuse blows"]),
        ("Which videos mention the Porto office?", "which_video", "time", ["the Porto office"]),
        ("I got lost halfway. what's the tax rate?", "fact", "fact", ["the tax rate"]),
        ("¿Cuánto cuesta la entrada?", "fact", "fact", ["la entrada"]),
        ("Wer leitet den Kurs?", "who", "fact", ["leitet den Kurs"]),
    ],
)
def test_questions_as_people_type_them(question, operation, goal, queries):
    made = plan(question, ["one", "another"] if "concert" in question else ())
    assert (made.operation, made.goal, made.queries) == (operation, goal, queries)


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("is the pool heated", "the pool is heated"),
        ("so it's free, right?", "it's free"),
        ("Is there a lift in the hotel?", "there is a lift in the hotel"),
        ("Is it true that the roof leaks?", "the roof leaks"),
        ("so names are written in upper case, right?", "names are written in upper case"),
    ],
)
def test_a_yes_or_no_question_gives_the_claim_to_check(question, statement):
    made = plan(question)
    assert (made.operation, made.statement, made.objects) == ("yes_no", statement, [])


def test_someones_view_names_the_speaker_apart_from_the_subject():
    made = plan("what did Amara think of the new timetable")
    assert (made.operation, made.speaker, made.queries) == (
        "explain",
        "Amara",
        ["the new timetable"],
    )


def test_each_half_of_a_two_part_question_stands_alone():
    made = plan("Who founded the bakery and what is it called?")
    assert made.parts == ["Who founded the bakery?", "what is the bakery called?"]
    assert plan("What is the difference between speed and velocity?").parts == []


def test_the_last_mention_is_looked_for_but_the_latest_model_is_only_a_thing():
    assert plan("When was the tablet last mentioned?").look == "last"
    assert plan("How much is the latest tablet?").look == "best"


def test_words_are_searched_for_the_whole_question_less_its_time():
    made = plan("I missed it. What does the sign say at 1:30?")
    assert (made.when.kind, made.when.start_s) == ("clock", 90)
    assert made.request("asr") == made.request("ocr") == "I missed it. What does the sign say?"


def test_the_parser_keeps_its_encoder_when_another_embeds_text():
    usual, other = Models(Settings()), Models(Settings(text_embedding_model="some/other-model"))
    assert other.parser_encoder is usual.text_embedding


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


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.one_of(
        st.text(min_size=1), st.lists(st.sampled_from(WORDS.split()), min_size=1).map(" ".join)
    ).filter(terms),
    st.lists(st.text(min_size=1), max_size=4),
    st.booleans(),
    st.booleans(),
)
def test_any_text_gets_a_plan_that_searches_words_and_frames(question, options, live, wall):
    made = plan(question, options, live, wall)
    assert {request.tool for request in made.requests} >= set(TOOLS) - {"detect"}
    assert sum(made.weights) == pytest.approx(1)


def test_a_question_at_the_end_of_a_long_text_is_still_read():
    made = plan("We talked for hours. " * 150 + "Why is the bridge closed?")
    assert made.operation == "explain"
    assert "bridge" in made.queries[0]


@pytest.mark.parametrize(
    ("question", "operation"),
    [
        ("What is this now?", "narrate"),
        ("what's this right now", "narrate"),
        ("What is this?", "summary"),
        ("give me a recap now", "summary"),
    ],
)
def test_a_moment_is_told_and_not_summarised(question, operation):
    assert plan(question, live="now" in question).operation == operation
