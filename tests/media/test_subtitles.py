import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.errors import MediaError
from scrubjay.media.sidecar import find_sidecars, plain_fault, unusable_sidecars
from scrubjay.media.subtitles import Cue, joined, read_embedded, read_sidecar, write_subtitles
from scrubjay.media.telemetry import why_not_speech
from tests.tracks import mux, srt


def read(tmp_path, text, name="talk.srt", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_sidecar(tmp_path / name)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("Le café est fermé à midi.", "utf-8"),
        ("Le café est fermé à midi.", "utf-8-sig"),
        ("Le café est fermé à midi.", "utf-16"),
        ("Le café est fermé à midi. Nous irons à la gare après le déjeuner.", "cp1252"),
        ("¿Dónde está el niño? Mañana.", "cp1252"),
        ("Новый офис откроется весной в Лиссабоне.", "cp1251"),
        ("新的办公室将于明年春天在里斯本开业。", "gb18030"),
        ("新しい事務所は来年の春に開きます。", "shift_jis"),
    ],
)
def test_any_usual_encoding_gives_the_same_cues(tmp_path, line, encoding, newline):
    text = f"1\n00:00:01,000 --> 00:00:02,500\n<i>{line}</i>\n".replace("\n", newline)
    assert read(tmp_path, text, encoding=encoding) == [Cue(1, 2.5, line)]


def test_vtt_keeps_speakers_and_drops_notes_and_cue_names(tmp_path):
    text = (
        "WEBVTT\n\nNOTE private\n\nintro\n00:01.000 --> 00:02.000\n<v Ada Byron>R&amp;D is &lt;5%</v>\n\n"
        "4f2a/12-0\n00:03.000 --> 00:04.000 align:start\n<v.loud Bo>Yes\n"
    )
    assert read(tmp_path, text, "talk.vtt") == [
        Cue(1, 2, "R&D is <5%", "Ada Byron"),
        Cue(3, 4, "Yes", "Bo"),
    ]


def test_ass_keeps_speakers_and_drops_styling_and_comments(tmp_path):
    text = (
        "[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\n\n[Events]\n"
        "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
        "Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,not shown\n"
        "Dialogue: 0,0:00:01.00,0:00:02.00,Default,Ada,0,0,0,,{\\i1}Well,\\Nhello\n"
    )
    assert read(tmp_path, text, "talk.ass") == [Cue(1, 2, "Well, hello", "Ada")]


def test_rolling_captions_say_each_line_once_but_a_real_repeat_twice(tmp_path):
    shown = [
        (1, 2, " \none<00:01.200><c> two</c><00:01.900>"),
        (2, 2.01, "one two"),
        (2.01, 3, "one two\nthree"),
        (3, 4, "three\nfour"),
        (5, 6, "No."),
        (6, 7, "No."),
    ]
    text = "WEBVTT\n\n" + "".join(f"00:{a:06.3f} --> 00:{b:06.3f}\n{t}\n\n" for a, b, t in shown)
    cues = read(tmp_path, text, "talk.vtt")
    assert [cue.text for cue in cues] == ["one two", "three", "four", "No.", "No."]


def test_a_file_that_is_not_subtitles_is_named(tmp_path):
    with pytest.raises(MediaError, match=r"talk\.srt: they are not SRT"):
        read(tmp_path, "<html>Not found</html>")


def test_the_sidecar_is_this_videos_own_in_the_wanted_language(tmp_path):
    for name in ("talk.de.vtt", "Talk.EN.VTT", "talk2.srt", "talk.part2.srt", "talk.en.forced.srt"):
        (tmp_path / name).touch()
    assert find_sidecars(tmp_path / "talk.mp4")[0].name == "Talk.EN.VTT"
    assert find_sidecars(tmp_path / "talk.mp4", "de")[0].name == "talk.de.vtt"
    assert find_sidecars(tmp_path / "other.mp4") == []
    assert list(unusable_sidecars(tmp_path / "talk.mp4")) == ["talk.en.forced.srt"]


@given(st.text("abN <>&-{}\\", min_size=1).map(str.strip).filter(bool))
def test_text_written_as_vtt_stays_text(tmp_path_factory, text):
    written = write_subtitles([Cue(1, 2, text)], "vtt")
    [cue] = read(tmp_path_factory.mktemp("vtt"), written, "talk.vtt")
    assert cue.text.split() == text.split()


def test_braces_survive_export():
    assert r"f() {return \n}" in write_subtitles([Cue(1, 2, r"f() {return \n}")], "srt")


LITERAL = [
    "NOTE the valve is open.",
    "STYLE matters here.",
    "REGION two is closed.",
    "If x<y and y>z, or a<b and b>c, use List<String>.",
    r"Open C:\new\Notes\home now.",
    r"The set {a, b} and {\alpha} in ?a=1&copy=2",
    "42",
    "Note: this stays.",
]


@pytest.mark.parametrize("header", ["", "WEBVTT\n\n"])
def test_text_that_looks_like_markup_is_kept(tmp_path, header):
    cues = [Cue(2 * i, 2 * i + 1, line) for i, line in enumerate(LITERAL)]
    styled = [cue._replace(text=f'{{\\an8}}<font color="red">{cue.text}</font>') for cue in cues]
    assert read(tmp_path, header + srt(cues)) == read(tmp_path, header + srt(styled)) == cues


def test_an_embedded_track_keeps_such_text_too(tmp_path):
    cues = [Cue(2 * i, 2 * i + 1, line) for i, line in enumerate(LITERAL)]
    (tmp_path / "a.srt").write_text(srt(cues))
    [track] = read_embedded(mux(tmp_path / "v.mkv", (tmp_path / "a.srt", {})))
    assert joined(track.lines) == cues


def test_doubled_and_growing_cues_are_read_once(tmp_path):
    cues = [(1, 3, "Mind the gap."), (2, 4, "Doors close.")]
    assert [cue[:3] for cue in read(tmp_path, srt(cues + cues))] == cues
    growing = [(1, 2, "Mind"), (2, 3, "Mind the"), (3, 4, "Mind the gap.")]
    assert [cue.text for cue in read(tmp_path, srt(growing))] == ["Mind", "the", "gap."]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "zoom.vtt",
            srt([(1, 2, "Ada Byron: Hi."), (3, 4, "Ada Byron: Go."), (5, 6, "Bo Li: No.")]),
        ),
        ("otter.srt", srt([(1, 2, "Ada Byron: Hi."), (3, 4, "Go."), (5, 6, "Bo Li: No.")])),
        ("meet.srt", srt([(1, 2, "(Ada Byron)\nHi."), (3, 4, "Go."), (5, 6, "(Bo Li)\nNo.")])),
        (
            "webex.vtt",
            'WEBVTT\n\n1 "Ada Byron" (7)\n00:01.000 --> 00:02.000\nHi.\n\n2 "Ada Byron" (7)\n'
            '00:03.000 --> 00:04.000\nGo.\n\n3 "Bo Li" (8)\n00:05.000 --> 00:06.000\nNo.\n',
        ),
        (
            "otter.txt",
            "Ada Byron  0:01  \nHi.\n\nAda Byron  0:03  \nGo.\n\nBo Li  0:05  \nNo.\n\n"
            "Transcribed by https://otter.ai\n",
        ),
    ],
)
def test_meeting_tools_keep_their_speakers(tmp_path, name, text):
    assert [(cue.start_s, cue.speaker, cue.text) for cue in read(tmp_path, text, name)] == [
        (1, "Ada Byron", "Hi."),
        (3, "Ada Byron", "Go."),
        (5, "Bo Li", "No."),
    ]


def test_the_times_of_words_are_not_taken_for_readings():
    words = "one<00:00:01.200><c> two</c><00:00:01.900><c> three</c>"
    assert plain_fault("talk.vtt", srt([(1, 2, words)]).encode()) == ""


def test_a_colon_in_a_sentence_names_nobody(tmp_path):
    cues = [Cue(1, 2, "Here is the plan: we wait."), Cue(3, 4, "Well."), Cue(5, 6, "Paris: no.")]
    assert read(tmp_path, srt(cues)) == cues


@pytest.mark.parametrize(
    ("video", "name"),
    [
        (
            "GMT20260502-101500_Recording_gvo_1280x720",
            "GMT20260502-101500_Recording.transcript.vtt",
        ),
        ("GMT20260502-101500_Recording", "GMT20260502-101500_Recording.cc.vtt"),
        ("Sync-20260502_101500-Meeting Recording", "Sync.vtt"),
        ("Sync-20260502_101500-Meeting Recording", "Sync-20260502_101500-Meeting Transcript.vtt"),
        (
            "Sync-20260502_101500-Meeting Recording",
            "Sync-20260502_101500-Meeting Recording-en-US.vtt",
        ),
        (
            "Sync - 2026_05_02 10_15 CEST - Recording",
            "Sync - 2026_05_02 10_15 CEST - Transcript.vtt",
        ),
        ("Sync", "Sync_otter_ai.txt"),
        ("Sync", "Sync.Danish.srt"),
    ],
)
def test_meeting_tools_transcripts_are_found(tmp_path, video, name):
    others = ("GMT20260503-101500_Recording.transcript.vtt", "Sync 2.vtt", "Sync.txt")
    for file in (f"{video}.mp4", name, f"{video}.live_chat.srt", *others):
        (tmp_path / file).touch()
    assert find_sidecars(tmp_path / f"{video}.mp4") == [tmp_path / name]


def test_a_transcript_that_may_be_another_recordings_is_not_taken(tmp_path):
    weekly = [f"Sync-2026050{day}_101500-Meeting Recording.mp4" for day in (2, 9)]
    for name in (*weekly, "Sync.vtt", "talk.mp4", "talk-de.mp4", "talk-de.srt"):
        (tmp_path / name).touch()
    assert find_sidecars(tmp_path / weekly[0]) == find_sidecars(tmp_path / "talk.mp4") == []


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("FrameCnt: 1, DiffTime: 33ms [iso: 100] [latitude: 10.1]", "readings"),
        ("$GPRMC,101500.00,A,1000.0,N", "readings"),
        ("2026-05-02 10:15:00", "readings"),
        ("Speed: 45 km/h", "readings"),
        ("night_owl77: lol", "chat"),
        ("From Ada to Everyone: hello", "chat"),
        ("SPEAKER_00: we sold 12 of them", ""),
        ("It went 45 km/h.", ""),
        ("Line 7", ""),
    ],
)
def test_readings_and_chat_are_told_from_speech(text, kind):
    reason = why_not_speech([text] * 3)
    assert kind in reason if kind else reason == ""
