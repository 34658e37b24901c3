import hashlib

import pytest

from scrubjay import Settings
from scrubjay.ingest.files import index_file
from scrubjay.models.registry import Models
from scrubjay.records import Span
from scrubjay.tools.asr import Asr
from scrubjay.tools.asr.transcripts import choose
from tests.footage import open_store, soundtrack, write
from tests.tracks import mux, srt

ENGLISH = [
    (0, 5, "Our new gallery opens in Copenhagen next April."),
    (7, 12, "The roof garden is closed in high winds."),
]
DANISH = [
    (0, 5, "Vores nye galleri åbner i København til april."),
    (7, 12, "Taghaven er lukket, når det blæser meget."),
]
BILINGUAL = [(*da[:2], f"{da[2]}\n{en[2]}") for da, en in zip(DANISH, ENGLISH, strict=True)]
READINGS = [(i, i + 1, f"[iso: 100] [latitude: 10.{i}] [longitude: 20.2]") for i in range(12)]
CHAT = [(0, 4, "Ada: hello from my sofa"), (4, 8, "Bo: is there a link"), (8, 12, "Cy: love it")]


class Start:
    """The feed of a run that has just begun."""

    start_s = 0.0

    def __init__(self, models, **settings):
        self.models, self.settings, self.state = models, Settings(**settings), {}

    def advance(self, time_s):
        assert time_s == 0


@pytest.fixture
def talk(tmp_path):
    return write(tmp_path / "talk.m4a", sound=soundtrack(12, (0, "gallery"), (7, "garden")))


def beside(video, suffix, cues):
    video.with_suffix(suffix).write_text(srt(cues), encoding="utf-8")
    return video.with_suffix(suffix)


def said(transcript):
    return [cue[:3] for cue in transcript.cues], transcript.languages[0]


@pytest.mark.parametrize(
    ("cues", "reason"),
    [
        (READINGS, "a device's readings"),
        (ENGLISH[:1], "leaves out part of the speech"),
        ([(0, 12, "CITY MUSEUM")], "leaves out part of the speech"),
        (DANISH, "it is in 'da' and the speech is in 'en'"),
        (CHAT, "its words are not those that are spoken"),
    ],
)
def test_what_is_not_the_speech_is_passed_over_unless_named(talk, models, caplog, cues, reason):
    sidecar = beside(talk, ".srt", cues)
    assert choose(Start(models), talk) is None
    assert "talk.srt is not used" in caplog.text
    assert reason in caplog.text
    assert len(choose(Start(models, subtitles=sidecar), talk).cues) == len(cues)


def test_a_bilingual_file_gives_the_spoken_or_the_chosen_language(talk, models):
    beside(talk, ".srt", BILINGUAL)
    assert said(choose(Start(models), talk)) == (ENGLISH, "en")
    assert said(choose(Start(models, language="da"), talk)) == (DANISH, "da")


def test_the_whole_track_in_the_spoken_language_is_chosen(talk, models):
    film = mux(
        talk.with_name("film.mkv"),
        (talk, {"language": "eng"}),
        (beside(talk, ".1.srt", DANISH), {"language": "dan", "flag": "default"}),
        (beside(talk, ".2.srt", ENGLISH[:1]), {"language": "eng"}),
        (beside(talk, ".3.srt", ENGLISH), {"language": "eng"}),
    )
    transcript = choose(Start(models), film)
    assert [cue.text for cue in transcript.cues] == [cue[2] for cue in ENGLISH]


def test_the_recipe_follows_only_the_files_that_may_be_used(talk, models):
    plain = Asr().recipe(models, talk)
    beside(talk, ".srt", READINGS)
    assert Asr().recipe(models, talk) == plain
    sidecar = beside(talk, ".srt", ENGLISH)
    recipe = Asr().recipe(models, talk)
    assert recipe == {"subtitles": hashlib.sha256(sidecar.read_bytes()).hexdigest()}
    assert Asr().recipe(Models(Settings(subtitles=sidecar)), talk) != recipe


def test_subtitles_beside_silence_stop_and_resume_with_the_same_records(tmp_path, models):
    video = write(tmp_path / "meeting.m4a", sound=soundtrack(63))
    names = ["Ada Byron", "Bo Li"]
    cues = [(2 * i, 2 * i + 3, f"{names[i % 2]}: This is point {i}. We agree.") for i in range(30)]
    beside(video, ".transcript.vtt", cues)
    index_file(video, [Asr()], models, until_s=20)
    with open_store(video) as store:
        assert 15 < store.counts()["speech"] < 25
    index_file(video, [Asr()], models)
    with open_store(video) as store:
        records = store.known_between("speech", Span(0, 100), 100)
    assert sorted((r.text, r.data["speaker"], r.data["language"]) for r in records) == sorted(
        (f"{names[i % 2]}: {text}", names[i % 2], "en")
        for i in range(30)
        for text in (f"This is point {i}.", "We agree.")
    )
