"""Answers from speech, on a made-up meeting and the real small models."""

import shutil
from pathlib import Path

import pytest

import scrubjay
from scrubjay import Settings
from tests.footage import sign, write

MEETING = [
    ("Ines Duarte", "Um, let us let us start with the ferry."),
    ("Tomas Reyes", "I rang the harbour office. The ferry contract runs out in September."),
    ("Ines Duarte", "That is a pity."),
    ("Tomas Reyes", "We dropped the night crossing because the fuel had become too expensive."),
    ("Tomas Reyes", "Only eleven passengers used it in a normal week."),
    ("Olu Bankole", "The cafe on the upper deck is not open in winter."),
    ("Olu Bankole", "Dogs are allowed on every deck, as long as they are on a lead."),
    ("Ines Duarte", "Next is the website. We sold fifteen thousand tickets online last year."),
    ("Olu Bankole", "The booking page is too slow on phones, and people give up before they pay."),
    ("Olu Bankole", "I would rebuild the booking page before the summer."),
    ("Ines Duarte", "Agreed. Greta will take over the website from April."),
]


@pytest.fixture(scope="module")
def meeting(tmp_path_factory):
    video = write(tmp_path_factory.mktemp("meeting") / "call.mp4", [(56, sign(""))], rate=1)
    cues = (
        f"00:{5 * i:02}.000 --> 00:{5 * i + 4:02}.800\n<v {name}>{text}\n\n"
        for i, (name, text) in enumerate(MEETING)
    )
    video.with_suffix(".vtt").write_text("WEBVTT\n\n" + "".join(cues))
    return video


def ask(video, question, **settings):
    return scrubjay.ask(video, question, settings=Settings(without=["frames"], **settings))


@pytest.mark.parametrize(
    ("question", "status", "opening", "holds", "second"),
    [
        ("When does the ferry contract run out?", "answered", "September", "", 7),
        ("why was the night crossing dropped", "quoted", "", "fuel had become too expensive", 15),
        ("Are dogs allowed on board?", "answered", "Yes.", "on a lead", 30),
        ("so the cafe is open in winter, right?", "answered", "No.", "not open in winter", 25),
        ("Who said that the contract runs out?", "answered", "Tomas Reyes:", "September", 7),
        ("Who will take over the website?", "answered", "Greta", "", 51),
        ("Summarize the discussion about the booking page", "quoted", "On ", "too slow", 40),
        ("Warum wurde die Nachtfahrt gestrichen?", "quoted", "", "fuel", 15),
    ],
)
def test_each_kind_of_question_gets_its_kind_of_answer(
    meeting, question, status, opening, holds, second
):
    answer = ask(meeting, question)
    assert (answer.status, answer.found) == (status, True)
    assert answer.text.startswith(opening)
    assert holds in answer.text
    assert any(c.start_s <= second + 1 <= c.end_s for c in answer.citations)
    assert len(answer.text.split()) <= 80


def test_both_halves_are_answered(meeting):
    text = ask(
        meeting, "How many tickets did we sell online and who will take over the website?"
    ).text
    assert "fifteen thousand" in text
    assert "Greta" in text


@pytest.mark.parametrize(
    "question",
    [
        "When does the catering contract run out?",
        "Why did Olu resign?",
        "Is there a lift on the ferry?",
    ],
)
def test_what_is_not_said_is_not_answered(meeting, question):
    assert not ask(meeting, question).found


def test_a_near_miss_shows_its_closest_moments_and_a_far_one_nothing(meeting):
    near, far = (
        ask(meeting, q) for q in ("When does the catering contract run out?", "Who won the war?")
    )
    assert (near.status, "contract" in near.citations[0].text) == ("unsure", True)
    assert (far.status, far.citations, far.text) == ("not_found", [], "The video does not say.")


@pytest.mark.parametrize("query", ["15000", "15,000 tickets", "fifteen thousand"])
def test_a_number_is_found_in_words_or_in_digits(meeting, query):
    found = scrubjay.search(query, meeting, by="words", settings=Settings(without=["frames"]))
    assert "tickets online" in found[0].text


def test_a_written_sentence_that_the_video_does_not_bear_out_is_replaced_and_never_streamed(
    meeting, models
):
    class Writer:
        name = "a writer"
        choose = staticmethod(models.text.choose)

        def generate(self, prompt, max_tokens):
            return "The fuel cost too much. Thousands of passengers used the night crossing."

    pieces, settings = (
        [],
        Settings(without=["frames"], text_model=Writer(), planner="rules", strategy="small"),
    )
    question = "Why was the night crossing dropped?"
    answer = scrubjay.ask(meeting, question, settings=settings, on_text=pieces.append)
    assert (answer.status, answer.text.startswith("The fuel cost too much. “")) == (
        "answered",
        True,
    )
    assert "eleven passengers" in answer.text
    assert "Thousands" not in answer.text + "".join(pieces)


def test_the_likeliest_moments_are_streamed_before_the_answer(meeting):
    talk = scrubjay.Conversation(meeting, settings=Settings(without=["frames"]))
    events = [event for event in talk.events("Are dogs allowed?") if event.kind != "progress"]
    assert (events[0].kind, events[-2].kind) == ("citations", "text")
    assert "Dogs" in events[0].value[0]["text"]


def test_foreign_speech_is_asked_about_in_english_and_its_language_is_named(tmp_path):
    spanish = shutil.copy(Path(__file__).parents[1] / "tools" / "spanish.ogg", tmp_path)
    assert ask(spanish, "What language are they speaking?").text == "Spanish"
    assert not ask(spanish, "Why did the rocket explode?").found
