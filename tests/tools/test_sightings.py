"""A fixed camera's comings and goings, with the real small models."""

import re
import shutil

import pytest

import scrubjay
from scrubjay import Settings
from scrubjay.index.video import VideoIndex
from scrubjay.language.movers import movers_in
from scrubjay.media.subtitles import Cue, write_subtitles
from tests.footage import open_store, visits, write

QUICK = {"without": ["ocr", "captioner"]}
LEFT_EDGE = [(0, 0), (0.1, 0), (0.1, 0.2), (0, 0.2)]
MIDDLE = [(0.4, 0), (0.6, 0), (0.6, 1), (0.4, 1)]


@pytest.fixture(scope="module")
def camera(tmp_path_factory):
    return write(tmp_path_factory.mktemp("camera") / "yard.mp4", visits(), rate=4)


def ask(video, question, at=None, **settings):
    return scrubjay.ask(video, question, at=at, settings=Settings(**QUICK, **settings))


def test_a_file_is_tracked_only_when_a_question_needs_it_and_never_past_its_time(camera):
    scrubjay.index_video(camera, settings=Settings(**QUICK))
    with open_store(camera) as store:
        assert "sightings" not in store.tracks()
        assert ask(camera, "Is anyone there now?", at=9).text.startswith("Yes")
        assert store.tracks()["sightings"].until_s < 10
        assert VideoIndex.read(store.path).is_whole
    # Tracking resumes in the middle of the visit, which is still one.
    assert ask(camera, "How many people came by?").text == "1"
    assert ask(camera, "Did a cat go past?", at=18).text == "No."


@pytest.mark.parametrize(
    ("said", "expected"),
    [("The invoice is for six boxes.", "^1$"), ("Forty people came today.", "(?i)forty")],
)
def test_talk_in_front_of_a_camera_settles_a_count_only_if_it_gives_one(
    camera, tmp_path, said, expected
):
    lines = ["Good morning.", said, "I will put the kettle on."]
    cues = [Cue(3 * i, 3 * i + 2.5, line) for i, line in enumerate(lines)]
    (subtitles := tmp_path / "talk.srt").write_text(write_subtitles(cues, "srt"))
    # A copy begins with the tracks that the camera has.
    video = shutil.copy(camera, subtitles.with_suffix(".mp4"))
    assert re.search(expected, ask(video, "How many people came today?").text)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("When did the person arrive?", r"At 0:0[34]$"),
        ("When did the person leave?", r"At 0:1[45]$"),
        ("How long did the visitor stay?", r"1[012] seconds"),
        ("Which way did the cat go?", r"To the left"),
        ("Did a cat go past?", r"Yes: .*cat at 0:2[1-4]"),
        ("Did a bus go past?", r"No\.$"),
        ("Count the animals.", "1$"),
        ("The neighbour's dog keeps escaping. Did a cat go past?", r"Yes: .*cat"),
        ("Was anybody there at 0:09?", r"Yes"),
        ("Was anybody there at 0:18?", r"No\.$"),
        ("What happened between 0:28 and 0:33?", r"Nothing happened"),
        (
            "What happened?",
            r"(?s).*0:0[34]: a person .*stands.*0:2[12]: a \w+ cat goes to the left",
        ),
    ],
)
def test_questions_on_comings_and_goings(camera, question, expected):
    answer = ask(camera, question)
    assert re.match(expected, answer.text)
    assert answer.citations


def test_when_follows_a_question_for_yes_or_no(camera):
    talk = scrubjay.Conversation(camera, settings=Settings(**QUICK))
    talk.ask("Did a cat go past?")
    assert re.match(r"At 0:2[1-4]", talk.ask("when?").text)


def test_each_one_counted_is_cited_with_its_box(camera):
    [citation] = ask(camera, "How many animals came through?").citations
    assert [box.label for box in citation.boxes] == ["cat"]
    assert 21 <= citation.frame_s <= 25


def test_a_zone_narrows_a_question(camera):
    zones = {"yard": {"gate": LEFT_EDGE, "front path": MIDDLE}}
    assert ask(camera, "Did anyone come to the gate?", zones=zones).text == "No."
    assert ask(camera, "Did anyone walk on the front path?", zones=zones).text.startswith("Yes")


def test_a_place_that_is_no_zone_is_said_to_be_the_whole_view(camera):
    answer = ask(camera, "How many people walked across the driveway?")
    assert (answer.text, "whole view" in " ".join(answer.notes)) == ("1", True)


def test_sightings_are_exported_and_searched(camera):
    settings = Settings(**QUICK)
    person, cat = scrubjay.export(camera, "sightings", settings=settings)
    assert ("person" in person.text, "cat" in cat.text) == (True, True)
    with open_store(camera) as store:
        assert VideoIndex.read(store.path).is_whole
    assert 21 <= scrubjay.search("a cat", camera, by="look", settings=settings)[0].start_s <= 25


def test_a_chapter_shows_what_changed(camera):
    chapters = scrubjay.summarize(camera, settings=Settings(**QUICK)).chapters
    assert any(21 < chapter.frame_s < 25 for chapter in chapters)


def test_a_question_on_a_sound_is_told_that_only_speech_is_heard(camera):
    answer = ask(camera, "What is that noise?")
    assert (answer.status, "only speech" in answer.text) == ("not_found", True)


def test_an_alert_fires_once_for_each_arrival_and_is_kept(home, tmp_path):
    video = write(tmp_path / "twice.mp4", 2 * visits()[:19], rate=4)
    settings, conditions = Settings(**QUICK), ["a person", "a car"]
    with scrubjay.watch(
        video, name="porch", realtime=False, alerts=conditions, settings=settings
    ) as session:
        session.wait()
    assert [(a.condition, int(a.time_s // 21)) for a in session.alerts] == [
        ("a person", 0),
        ("a person", 1),
    ]
    assert [alert.text for alert in scrubjay.export("porch", "alerts")] == ["a person"] * 2
    assert ask("porch", "Were there any alerts?").text.startswith("Yes. 2 alerts.")


def test_a_colour_belongs_to_the_thing_that_it_stands_before():
    carried, worn = map(movers_in, ("a man with a red suitcase", "a man in a red coat"))
    assert (carried.colour, carried.rest, worn.colour) == ("", ("red", "suitcase"), "red")


def test_each_line_of_an_account_is_tied_to_its_sighting(camera):
    assert [claim.citations for claim in ask(camera, "What happened?").claims] == [[], [0], [1]]


def test_only_words_outside_the_subject_are_left_out_of_a_description():
    assert movers_in("tally the vans", "vans").rest == ()
    assert movers_in("any parcel beside that van", "parcel beside that van").rest[0] == "parcel"
