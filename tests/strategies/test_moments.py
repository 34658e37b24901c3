from datetime import datetime

import numpy as np
import pytest

import scrubjay
from scrubjay.algorithms.appearances import each_appearance, may_be_in_an_appearance
from scrubjay.evidence import Evidence
from scrubjay.index.listing import indexes
from scrubjay.language.times import split_time
from scrubjay.plan import Plan, When
from scrubjay.question import Asked, Turn
from scrubjay.records import Span
from scrubjay.strategies.case import Case
from scrubjay.strategies.locating import narrowed
from scrubjay.strategies.small.count import occurrences
from scrubjay.strategies.small.when import when
from tests.footage import sign, talk

LECTURE = [
    "Today we cover photosynthesis.",
    "But first, some announcements.",
    "The exam is on the ninth, so remember the exam.",
    "The lab opens at 2:33 pm.",
    "Bring a pencil and a calculator.",
    "The library has new desks.",
    "Parking has moved to the east gate.",
    "Now, photosynthesis is how plants turn light into sugar.",
    "Chlorophyll in the leaves absorbs the sunlight.",
    "In photosynthesis the plant splits water and gives off oxygen.",
    "That sugar then feeds the whole plant.",
    "Next week we have a visitor.",
    "She is flying in from Oslo, so do not let revising for some other exam keep you from coming.",
    "Thank you all.",
]


@pytest.fixture(scope="module")
def lecture(tmp_path_factory):
    root = tmp_path_factory.mktemp("lecture")
    path = talk(root / "hall_20260502_143200.mp4", [(70, sign("", size=(64, 48)))], LECTURE)
    without = ["captioner", "ocr", "embedding", "chapters"]
    scrubjay.index_video(path, settings=scrubjay.Settings(home=root / "home", without=without))
    return indexes(root / "home")[0]


@pytest.fixture
def locate(lecture, models):
    def run(question, *, plan=None, **facts):
        named = split_time(question, live=False, wall="origin" in facts)[0]
        plan = plan or Plan(when=named, source="seen")
        fields = {"video": lecture.video, "key": lecture.key, "now_s": 70, "live": False} | facts
        asked = Asked(question=question, options=[], **fields)
        with lecture.view(models.embed_text, from_s=asked.from_s) as view:
            _, span, anchor, notes = narrowed(
                asked, plan, Turn(videos=[], question=question), view, models
            )
        return tuple(map(round, span)), anchor, " ".join(notes)

    return run


@pytest.mark.parametrize(
    ("phrase", "span"),
    [
        ("at 14:32:09", (9, 10)),
        ("at 2:32 pm", (0, 60)),
        ("after 14:33", (60, 70)),
        ("before 14:32:30", (0, 30)),
        ("between 14:32:10 and 14:32:20 on 2026-05-02", (10, 20)),
        ("at 0:09", (6, 12)),
        ("yesterday", (0, 70)),
    ],
)
def test_a_file_whose_start_is_known_has_times_of_day_and_keeps_its_positions(locate, phrase, span):
    assert locate(f"Who is there {phrase}?")[0] == span


def test_an_hour_that_the_file_does_not_cover_is_said_to_be_so(locate):
    span, _, note = locate("Who is there at 10 am?")
    assert span == (0, 70)
    assert "'at 10 am' was not taken as a moment" in note


def test_an_hour_that_is_spoken_of_is_what_is_asked_about(locate):
    assert locate("What opens at 2:33 pm?", plan=Plan()) == ((0, 70), [], "")


def test_what_happens_after_a_position_is_the_next_few_seconds(locate):
    named = split_time("after 0:20", live=False, wall=False)[0]
    assert locate("What happens after 0:20?", plan=Plan(goal="scene", when=named))[0] == (20, 30)
    assert locate("Who waves after 0:20?")[0] == (20, 70)


def test_a_camera_is_narrowed_by_the_wall_clock_or_says_that_it_was_not(locate):
    camera = {"origin": datetime(2030, 3, 6, 8, 59, 30).timestamp(), "stream": True, "live": True}
    assert locate("Who came before 9 am today?", **camera)[0] == (0, 30)
    assert locate("Who came since yesterday?", **camera)[0] == (0, 70)
    assert locate("Who came two days ago?", **camera)[0] == (0, 0)
    assert "'at dawn' was not understood" in locate("Who came at dawn?", **camera)[2]


def test_an_anchor_is_never_found_before_the_date_given(locate):
    plan = Plan(source="words", when=When(kind="after", anchor="photosynthesis", said=True))
    assert locate("What is said next?", plan=plan)[1][0].start_s < 1
    span, [anchor], _ = locate("What is said next?", plan=plan, from_s=15)
    assert span[0] > anchor.start_s > 15


def test_a_view_shows_nothing_from_before_its_start(lecture, models):
    with lecture.view(models.embed_text, from_s=39) as view:
        assert [record.text for record in view.records("speech")] == ["Thank you all."]
        assert [hit.record.text for hit in view.search("speech", "exam")] == ["Thank you all."]
        assert view.latest("speech", 20) is None


@pytest.fixture
def answered(lecture, models):
    def run(operation, query, look, evidence=()):
        plan = Plan(queries=[query], goal="time", look=look, source="words")
        asked = Asked(video="", key="", question="", options=[], now_s=70, live=False)
        with lecture.view(models.embed_text) as view:
            method = models.settings.method
            return operation(
                Case(
                    asked,
                    plan,
                    Span(0, 70),
                    list(evidence),
                    None,
                    view,
                    models,
                    method,
                    True,
                    print,
                )
            )

    return run


@pytest.mark.parametrize(
    ("query", "look", "text"),
    [
        ("photosynthesis", "best", "At 0:21"),
        ("photosynthesis", "first", "At 0:00"),
        ("the exam", "last", "At 0:36"),
        ("parking", "best", "At 0:18"),
        ("volcanoes", "best", ""),
    ],
)
def test_a_topic_is_where_it_is_explained_and_the_last_mention_may_be_an_aside(
    answered, query, look, text
):
    assert answered(when, query, look).text == text


def test_a_sentence_that_says_it_twice_counts_twice(answered):
    said = [
        Evidence(start_s=3 * i, end_s=3 * i + 3, track="speech", text=LECTURE[i]) for i in (2, 12)
    ]
    assert answered(occurrences, "the exam", "all", said).text == "3"


def test_every_appearance_has_a_frame_counted_however_many_there_are():
    frames = [Evidence(start_s=10 * i, end_s=10 * i + 1, frame_s=10 * i) for i in range(100)]
    counted = each_appearance(Plan(goal="individuals"), frames)
    assert [frame.appearance for frame in counted] == list(range(100))


def test_every_frame_that_matches_is_kept_for_a_count():
    assert may_be_in_an_appearance(np.repeat(np.float32([1, -9]), 3000)).sum() == 3000
    assert not may_be_in_an_appearance(np.full(3000, -9, np.float32)).any()
