import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.language_models import FakeListChatModel

import scrubjay
from scrubjay import Settings
from scrubjay.evidence import Evidence
from scrubjay.strategies.small.lists.candidates import candidates
from scrubjay.strategies.small.lists.short import singular
from tests.footage import sign, talk
from tests.tools.test_chapters import SUBJECTS


def lines(track, *texts):
    return [
        Evidence(start_s=i, end_s=i + 1, text=text, context=text, track=track)
        for i, text in enumerate(texts)
    ]


@pytest.mark.parametrize(
    ("kind", "one"),
    [("cities in Spain", "city in Spain"), ("fault codes", "fault code"), ("people", "person"),
     ("dishes", "dish"), ("glass", "glass"), ("pies", "pie"), ("", "thing")],
)  # fmt: skip
def test_a_kind_is_named_as_one_thing(kind, one):
    assert singular(kind)[0] == one


def test_a_word_that_is_still_being_typed_is_no_candidate():
    found = candidates(
        lines("text", "me@pc:~$ ech.", "me@pc:~$ echo hi.", "me@pc:~$ who."), "command"
    )
    assert [own.text for own in found if own.form == "typed"] == ["echo", "who"]


@given(st.text("abAB1 ,.$-é", max_size=60), st.sampled_from(["speech", "text"]))
def test_every_candidate_is_words_of_its_line(text, track):
    for own in candidates(lines(track, text), "b"):
        assert own.key and all(word.lower() in text.lower() for word in own.text.split())


def test_decisions_are_quoted_sentences_with_their_times(tmp_path):
    decided = ["We decided to move the launch to May.", "We agreed to hire a second baker."]
    said = [*SUBJECTS[0][:3], decided[0], *SUBJECTS[1][:3], decided[1]]
    video = talk(tmp_path / "v.mp4", [(24, sign(""))], said)
    answer = scrubjay.ask(video, "List all the decisions", settings=Settings(without=["frames"]))
    assert (answer.text, answer.status) == (f"- {decided[0]}\n- {decided[1]}", "quoted")
    assert [int(citation.start_s) for citation in answer.citations] == [9, 21]


def test_a_list_is_read_from_the_whole_transcript(tmp_path):
    cities = ["Lisbon", "Nairobi", "Osaka", "Quito", "Krakow", "Denver", "Perth", "Glasgow"]
    lines = [
        line
        for city, other in zip(cities, SUBJECTS[0] + SUBJECTS[1], strict=False)
        for line in (f"After that we flew to {city}.", other)
    ]
    answer = scrubjay.ask(
        talk(tmp_path / "v.mp4", [(48, sign(""))], lines), "List all the cities mentioned"
    )
    assert answer.text.split("; ") == cities
    assert [round(citation.start_s) for citation in answer.citations] == list(range(0, 48, 6))


def test_a_list_is_read_from_the_screen_too(demo):
    assert scrubjay.ask(demo, "What are all the fault codes?").text == "K7315; K2208"


def test_a_capable_model_lists_part_by_part_and_an_item_that_it_invents_is_dropped(demo):
    writer = FakeListChatModel(responses=["- Copenhagen\n- Atlantis\nNOT FOUND"])
    settings = Settings(text_model=writer, planner="rules", strategy="small")
    answer = scrubjay.ask(demo, "List all the cities mentioned", settings=settings)
    assert (answer.text, int(answer.citations[0].start_s)) == ("Copenhagen", 5)
