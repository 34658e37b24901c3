import pytest
from langchain_core.language_models import FakeListChatModel
from langgraph.checkpoint.memory import InMemorySaver

import scrubjay
from scrubjay.language.references import resolve
from tests.footage import command

PASSAGE = "You melt some butter, stir in as much flour, and cook the two until they smell of nuts."


@pytest.mark.parametrize(
    ("asked", "answered", "question", "expected", "relation"),
    [
        ("What is parked outside?", "A van", "and what colour was it?", "what colour was the van?", "during"),
        ("What colour is the van?", "White", "Is it moving?", "Is the van moving?", "during"),
        ("Who chairs the board?", "Ines", "What is her salary?", "What is Ines's salary?", "during"),
        ("What is the pilot holding?", "A map", "Is he smiling?", "Is the pilot smiling?", "during"),
        ("What is the price of the boat?", "$900", "Who built it?", "Who built the boat?", "during"),
        ("Who moved the piano?", "", "Where is it?", "Where is the piano?", "during"),
        ("Where does the tour start?", "Bath", "When?", "When does the tour start?", None),
        ("Which gate is for Oslo?", "B14", "And for Lima?", "Which gate is for Lima?", None),
        ("What colour is the van?", "White", "What about the bus?", "What colour is the bus?", None),
        ("Who scores?", "Ada", "what happened next?", "what happened?", "after"),
        ("Who scores?", "Ada", "And then?", "What happened?", "after"),
        ("Who scores?", "Ada", "What did she say just before that?", "What did Ada say?", "before"),
        ("Who scores?", "Ada", "What was on screen at that point?", "What was on screen?", "during"),
        ("Who scores?", "Ada", "Is it raining?", "Is it raining?", "during"),
        ("What is a roux?", PASSAGE, "how do I use it?", "how do I use a roux?", "during"),
        ("What is a roux?", PASSAGE, "give me an example", "Regarding a roux, give me an example?", None),
        ("Why did the merger fail?", PASSAGE, "any news on it?", "any news on the merger?", "during"),
    ],
)  # fmt: skip
def test_a_follow_up_is_made_to_stand_alone(asked, answered, question, expected, relation, models):
    assert resolve(question, asked, answered, models.parser) == (expected, relation)


@pytest.mark.parametrize(
    "question",
    [
        "Where is the cup, and what colour is it?",
        "What is next to the lamp?",
        "What happens after the goal?",
        "What is this video about?",
        "When is the next meeting?",
        "Why does Tom think he is late?",
        "Which student forgot her book?",
        "How long does it take to bake bread?",
        "Is it true that the roof leaks?",
        "Who says that the roof leaks?",
    ],
)
def test_a_question_that_stands_alone_is_left_alone(question, models):
    assert resolve(question, "Who scores?", "Ada", models.parser) == (question, None)


def test_follow_ups_on_a_thread_are_about_the_moment_that_was_cited(demo):
    graph = scrubjay.build_graph(checkpointer=InMemorySaver())

    def ask(question, **more):
        return graph.invoke({"question": question} | more, {"configurable": {"thread_id": "1"}})[
            "answer"
        ]

    assert "suit" in ask("What is the astronaut wearing?", video=demo).text.lower()
    assert "orange" in ask("and what colour was it?").text.lower()
    following = ask("what happened next?")
    assert "cat" in following.text
    assert following.citations[0].start_s == 11
    assert ask("What is the fault code of the goods lift?").text == "K2208"
    assert ask("and the ticket machine?").text == "K7315"


def test_an_answer_streams_word_by_word_and_the_pieces_are_the_whole(demo):
    pieces = []
    answer = scrubjay.ask(demo, "What is shown at 0:27?", on_text=pieces.append)
    assert len(pieces) > 3
    assert "".join(pieces) == answer.text


def test_a_conversation_across_videos_stays_with_the_one_it_cited(shelf):
    talk = scrubjay.Conversation(shelf.folder, settings=shelf.settings)
    assert talk.ask("What is the budget for next year?").text == "nine million euros"
    assert talk.ask("What was said next?").text == "We will open a branch in Vienna."


def test_the_terminal_keeps_the_thread_past_a_mistake(demo):
    result = command("chat", demo, input="Where does the new gallery open?\n???\nWhen?\n")
    assert [line for line in result.stdout.splitlines() if line[0] != " "] == [
        "Copenhagen",
        "next April",
    ]
    assert "The question is empty" in result.stderr


def test_a_capable_model_rewrites_a_follow_up_in_any_language(demo):
    writer = FakeListChatModel(responses=["Who will run the gift shop?"])
    talk = scrubjay.Conversation(
        demo, settings=scrubjay.Settings(text_model=writer, planner="rules", strategy="small")
    )
    talk.ask("Where does the new gallery open?")
    assert talk.ask("¿Y quién llevará la tienda?").text == "Patricia"
