from pathlib import Path

import pytest

import scrubjay
from scrubjay.evidence import Answer
from scrubjay.question import Candidate, MultiVideo
from scrubjay.strategies.multi_video import joined
from tests.footage import sign, talk

SAID = {
    "many": [f"Vienna is our next branch, says report {n}." for n in range(210)],
    "once": ["The weather was fine.", "We took the train to Vienna.", "Order K1034 is late."],
    "aside": ["Lunch was good, much like in Vienna.", "We sold twenty-five bikes."],
    "code": ["Order K-1033 has shipped.", "We sold 250 bikes."],
    "longer": ["Order K10331 was lost.", "We sold 2.25 tonnes of it."],
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    root = tmp_path_factory.mktemp("mentions")
    for number, (name, lines) in enumerate(SAID.items()):
        shots = [(3 * len(lines), sign(str(number), size=(64, 48)))]
        talk(root / "videos" / f"{name}.mp4", shots, lines)
    without = ["captioner", "ocr", "embedding", "chapters"]
    settings = scrubjay.Settings(home=root / "home", without=without)
    return lambda question: scrubjay.ask(root / "videos", question, settings=settings)


@pytest.mark.parametrize(
    ("topic", "names"),
    [
        ("Vienna", {"many.mp4", "once.mp4", "aside.mp4"}),
        ("K1033", {"code.mp4"}),
        ("25 bikes", {"aside.mp4"}),
        ("K1035", set()),
        ("penguins", set()),
    ],
)
def test_every_video_that_mentions_a_thing_is_named_and_no_other(ask, topic, names):
    answer = ask(f"Which videos mention {topic}?")
    assert {Path(citation.video).name for citation in answer.citations} == names
    assert set(answer.text.split(", ")) == names if names else not answer.found


def test_a_count_has_no_limit_and_includes_videos_that_search_would_rank_last(ask):
    assert ask("How many times is Vienna mentioned?").text == "212"


def test_a_code_is_not_counted_or_placed_by_one_that_looks_like_it(ask):
    assert ask("How many times is K1034 mentioned?").text == "1"
    assert not ask("When is K1035 mentioned?").found


def of_three(joining, *statuses):
    candidates = [Candidate(video=f"{name}.mp4") for name in "abc"]
    answers = [
        Answer(text=status, status=status, found=status in ("answered", "quoted"))
        for status in statuses
    ]
    return joined(MultiVideo(joining=joining, candidates=candidates, notes=[], total=9), answers)


def test_an_answer_is_preferred_to_a_quotation_and_that_to_a_doubt():
    assert of_three("first", "unsure", "quoted", "answered").status == "answered"
    assert of_three("first", "unsure", "not_found", "quoted").status == "quoted"
    assert of_three("each", "quoted", "unsure", "quoted").status == "quoted"


def test_a_question_that_was_put_to_only_some_videos_says_so():
    answer = of_three("first", "not_found", "unsure", "not_found")
    assert (answer.status, answer.found) == ("unsure", False)
    assert "Of 9 videos, only the likeliest 3" in answer.notes[0]
