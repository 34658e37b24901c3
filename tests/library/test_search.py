import json
import shutil
from pathlib import Path

import pytest

import scrubjay
from scrubjay import ScrubjayError
from tests.footage import command, sign, write


@pytest.mark.parametrize(
    ("query", "video", "track", "second"),
    [
        ("Q5521", "budget", "text", 0),
        ("how much money can we spend", "budget", "speech", 0),
        ("Dublin", "hiring", "speech", 3),
        ("a rocket on its launch pad", "launch", "frames", 0),
        ('"coffee" AND (cup* OR NEAR', "budget", "frames", 6),
    ],
)
def test_the_first_moment_is_the_right_one(shelf, query, video, track, second):
    first = scrubjay.search(query, settings=shelf.settings)[0]
    assert (first.video, first.track, int(first.start_s)) == (getattr(shelf, video), track, second)
    assert first.frame_uri.endswith(".jpg")


def test_what_no_video_has_gives_nothing(shelf):
    assert scrubjay.search("a purple elephant", settings=shelf.settings) == []


def test_folders_and_dates_narrow_a_search(shelf):
    def cats(*videos, **dates):
        found = scrubjay.search("a cat", *videos, by="look", settings=shelf.settings, **dates)
        return {citation.video for citation in found}

    assert cats() == cats(shelf.folder / "trips") == {shelf.pets, shelf.launch}
    assert cats(shelf.folder / "meetings") == set()
    assert cats(since="2026-05-20", until="2026/5/20") == {shelf.launch}
    assert cats(shelf.folder, until="2025-12-31") == {shelf.pets}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"query": " ? "}, "something to search for"),
        ({"since": "03/04/2026"}, "as a date"),
        ({"since": "2026-02-01", "until": "2026-01-01"}, "is after"),
        ({"by": "looks"}, "Did you mean 'look'"),
        ({"videos": "absent.mp4"}, "no file at"),
    ],
)
def test_a_mistake_names_its_cause(shelf, arguments, cause):
    with pytest.raises(ScrubjayError, match=cause):
        scrubjay.search(**{"query": "cat"} | arguments, settings=shelf.settings)


def test_a_moved_video_is_found_where_it_is_and_a_replaced_one_not_at_all(shelf, tmp_path, home):
    shutil.copy(shelf.pets, first := tmp_path / "first.mp4")
    scrubjay.index_video(first)
    scrubjay.index_video(moved := first.rename(tmp_path / "moved.mp4"))
    assert [citation.video for citation in scrubjay.search("a cat")] == [str(moved)]
    write(moved, [(1, sign(""))])
    assert scrubjay.search("a cat") == []


def test_the_command_prints_citations(own_shelf):
    printed = json.loads(
        command("search", "Vienna", own_shelf.folder, "--by", "words", "--json").stdout
    )
    assert printed == [c.model_dump(mode="json") for c in scrubjay.search("Vienna", by="words")]


@pytest.mark.parametrize(
    ("question", "text", "videos"),
    [
        ("Who is the new head of design?", "Marta", ["hiring"]),
        ("Why was the launch delayed?", "The launch was delayed by lightning.", ["launch"]),
        ("Which meeting mentions Vienna?", "2026-03-02 budget.mp4", ["budget"]),
        ("Which videos show Q5521?", "2026-03-02 budget.mp4", ["budget"]),
        ("Which videos show Q5522?", "It was found in none of the videos.", []),
        ("Which video shows a cup of coffee?", "2026-03-02 budget.mp4", ["budget"]),
        ("How many times does a cat appear?", "2", ["launch", "pets"]),
        ("List all the cities mentioned", "Vienna; Dublin", ["budget", "hiring"]),
        ("Who repaired the escalator?", "The video does not say.", []),
    ],
)
def test_a_folder_answers_and_cites_which_video(shelf, question, text, videos):
    answer = scrubjay.ask(shelf.folder, question, settings=shelf.settings)
    assert answer.text == text
    assert {c.video for c in answer.citations} == {getattr(shelf, name) for name in videos}
    assert Path(answer.notes[0].split(": ")[0]).name == "broken.mp4"
    assert [note[:11] for note in answer.notes[1:]] == ["Of 4 videos"] * ("escalator" in question)


def test_dates_narrow_a_question(shelf):
    def asked(**dates):
        videos = [shelf.budget, shelf.hiring]
        return scrubjay.ask(
            videos, "What is the budget for next year?", settings=shelf.settings, **dates
        )

    assert (asked(until="2026-03-31").text, asked(since="2026-04-01").found) == (
        "nine million euros",
        False,
    )
    with pytest.raises(ScrubjayError, match="between those dates"):
        asked(since="2027-01-01")
