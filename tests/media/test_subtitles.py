import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.errors import MediaError
from scrubjay.media.sidecar import find_sidecar
from scrubjay.media.subtitles import Cue, read_sidecar, write_subtitles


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
    assert find_sidecar(tmp_path / "talk.mp4").name == "Talk.EN.VTT"
    assert find_sidecar(tmp_path / "talk.mp4", "de").name == "talk.de.vtt"
    assert find_sidecar(tmp_path / "other.mp4") is None


@given(st.text("ab <>&-", min_size=1).map(str.strip).filter(bool))
def test_text_written_as_vtt_stays_text(tmp_path_factory, text):
    written = write_subtitles([Cue(1, 2, text)], "vtt")
    [cue] = read(tmp_path_factory.mktemp("vtt"), written, "talk.vtt")
    assert cue.text.split() == text.split()


def test_braces_survive_export():
    assert r"f() {return \n}" in write_subtitles([Cue(1, 2, r"f() {return \n}")], "srt")
