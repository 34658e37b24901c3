import av
import numpy as np
import pytest

import scrubjay
from scrubjay import Answer, Citation, ScrubjayError
from tests.footage import command, photo, sign, soundtrack, write

COLOURS = ["red", "lime", "blue"]


def colours(path):
    """What a player shows in the middle of each second."""
    with av.open(str(path)) as file:
        frames = [
            (f.time, f.to_ndarray(format="rgb24")[-9, 9].argmax()) for f in file.decode(video=0)
        ]
        seconds = round(file.duration / 1e6)
    return [COLOURS[[c for t, c in frames if t <= s + 0.5][-1]] for s in range(seconds)]


@pytest.mark.parametrize(("name", "start_s"), [("v.mp4", 0), ("v.ts", 1000), ("v.mkv", 0)])
def test_a_clip_is_cut_exactly_between_key_frames_with_its_sound(tmp_path, name, start_s):
    shots = [(4, sign("", colour)) for colour in COLOURS]
    sound = soundtrack(12, (8, "shop"))
    video = write(
        tmp_path / name,
        shots,
        sound,
        start_s=start_s,
        video_options={"g": "999", "sc_threshold": "0"},
    )
    out = scrubjay.clip(
        [("0:07", "0:10"), (3, 5), (9, 11)], tmp_path / "out.mp4", video=video, margin_s=0
    )
    assert colours(out) == ["red", "lime", "lime", "blue", "blue", "blue"]
    with av.open(str(out)) as file:
        loud = [f.time for f in file.decode(audio=0) if np.abs(f.to_ndarray()).max() > 0.05]
    expected_s = 3 + np.argmax(np.abs(sound) > 0.05) / 16_000 - 8
    assert loud[0] == pytest.approx(expected_s, abs=0.2)


def test_a_clip_joins_videos_of_other_shapes_and_never_replaces_one(tmp_path):
    wide = write(tmp_path / "wide.mp4", [(2, sign("", "red"))])
    tall = write(tmp_path / "tall.mp4", [(2, sign("", "blue", (180, 320)))])
    heard = write(tmp_path / "heard.m4a", sound=soundtrack(2, (0, "shop")))
    cited = [
        Citation(video=str(v), start_s=0, end_s=2, track="", text="") for v in (heard, wide, tall)
    ]
    with av.open(str(scrubjay.clip(cited, tmp_path / "out.mp4"))) as file:
        assert (file.streams.video[0].width, round(file.duration / 1e6)) == (640, 6)
    for target, spans, cause in (
        (wide, [(0, 1)], "the video itself"),
        ("x.mp4", [(60, 61)], "ends at 0:02"),
    ):
        with pytest.raises(ScrubjayError, match=cause):
            scrubjay.clip(spans, tmp_path / target, video=wide)
    assert {path.name for path in tmp_path.iterdir()} == {
        "wide.mp4",
        "tall.mp4",
        "heard.m4a",
        "out.mp4",
    }


def test_a_streams_clip_comes_from_its_recording(tmp_path, home):
    settings = scrubjay.Settings(without=["captioner", "ocr", "embedding", "asr"])
    with scrubjay.watch(name="yard", realtime=False, settings=settings) as session:
        for time_s, colour in ((0, "red"), (59, "lime"), (61, "blue"), (64, "blue")):
            session.push(sign("", colour, (64, 36)), time_s)
    out = scrubjay.clip([(58, 62)], tmp_path / "out.mp4", video="yard", margin_s=0)
    assert colours(out) == ["red", "lime", "lime", "blue"]


def test_the_clip_command_takes_a_new_name_each_time(tmp_path):
    video = write(tmp_path / "v.mp4", [(2, photo("cat")), (2, sign("", "blue"))])
    (tmp_path / "clip.mp4").write_text("mine")
    assert (
        command("clip", video, "--span", "0:02-0:04", cwd=tmp_path).stdout == "Wrote clip-2.mp4\n"
    )
    assert (colours(tmp_path / "clip-2.mp4"), (tmp_path / "clip.mp4").read_text()) == (
        ["blue"] * 2,
        "mine",
    )


def test_a_saved_page_holds_its_pictures_and_boxes_and_keeps_text_as_text(demo, tmp_path):
    found = scrubjay.ask(demo, "What is the fault code of the goods lift?")
    hostile = found.citations[0].model_copy(update={"text": "<script>alert(1)</script>"})
    answer = Answer(text="<img src=x>", found=True, citations=[hostile], notes=["<b>"])
    answer.save(tmp_path / "a.html")
    for page in ((tmp_path / "a.html").read_text(), answer._repr_html_()):
        assert page.count("<img") == page.count('<img src="data:image/jpeg') == 1
        assert 'title="Goods lift"' in page
        assert "<script" not in page
        assert "<b>" not in page
