"""Open questions on the picture, with the real small models."""

import re

import pytest

import scrubjay
from scrubjay import Settings
from scrubjay.language.restating import without_context
from tests.footage import photo, talk, write

QUICK = {"without": ["captioner", "sightings"]}


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    root = tmp_path_factory.mktemp("clips")
    return {n: write(root / f"{n}.mp4", [(4, photo(n))]) for n in ("astronaut", "cat", "coffee")}


@pytest.mark.parametrize(
    ("clip", "question", "expected"),
    [
        ("astronaut", "what colour is her hair", r"Blonde|Brown"),
        ("astronaut", "My niece made a poster of this. Is she smiling?", "Yes$"),
        ("astronaut", "Is she riding a horse?", "No$"),
        ("coffee", "What is lying on the saucer?", "Spoon"),
        ("coffee", "Is the cup broken?", "No$"),
        ("cat", "Is it a cat or a dog?", "Cat"),
    ],
)
def test_what_is_in_view_is_answered(clips, clip, question, expected):
    answer = scrubjay.ask(clips[clip], question, settings=Settings(**QUICK))
    assert re.match(expected, answer.text)
    assert answer.citations


@pytest.mark.parametrize(
    "question", ["What colour is the umbrella?", "How many grams does the cup weigh?"]
)
def test_what_is_not_in_view_is_declined(clips, question):
    assert not scrubjay.ask(clips["coffee"], question, settings=Settings(**QUICK)).found


def test_a_picture_does_not_settle_what_the_talk_leaves_open(tmp_path):
    lines = ["Some say that this coffee is good for you.", "We will come back to that."]
    video = talk(tmp_path / "talk.mp4", [(6, photo("coffee"))], lines)
    answer = scrubjay.ask(video, "So the coffee is fresh, right?", settings=Settings(**QUICK))
    assert answer.text != "Yes"


def test_a_follow_up_with_its_own_question_word_does_not_repeat_the_last(clips):
    thread = scrubjay.Conversation(clips["coffee"], settings=Settings(**QUICK))
    assert thread.ask("how many cups are there").text == "1"
    assert re.match("Red|Brown", thread.ask("and the saucer, what colour is it?").text)


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("I was away. Is the gate shut? Thanks.", "Is the gate shut?"),
        ("I ordered a sofa. Is it here?", "I ordered a sofa. Is it here?"),
        ("colour of the gate", "colour of the gate"),
    ],
)
def test_context_is_dropped_unless_the_question_needs_it(text, asked):
    assert without_context(text) == asked
