"""Each file shows red for 2 s and then blue for 2 s, unless its test says otherwise."""

from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from scrubjay.errors import MediaError
from scrubjay.letterbox import trim_bars
from scrubjay.media.container import open_file, probe
from scrubjay.media.decode import Decoder, Look
from tests.footage import RATE, write

RED, BLUE = (Image.new("RGB", (320, 180), colour) for colour in ("red", "blue"))
SHOTS = [(2, RED), (2, BLUE)]
TONE = 0.5 * np.sin(np.arange(RATE) / 5).astype(np.float32)


def decode(path, from_s=0.0):
    with open_file(path) as container:
        decoder = Decoder(container, path.name)
        items = list(decoder.read(from_s, sound=True))
    looks = [item for item in items if isinstance(item, Look)]
    return looks, [item for item in items if not isinstance(item, Look)], decoder.problems


def colours(looks):
    return "".join("rgb"[np.argmax(look.picture.image(64).getpixel((9, 9)))] for look in looks)


def loud_from_s(sounds):
    sound = next(sound for sound in sounds if np.abs(sound.samples).max() > 0.1)
    return sound.start_s + np.argmax(np.abs(sound.samples) > 0.1) / RATE


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("plain.mp4", {}),
        ("sixty.mp4", {"rate": 60}),
        ("sparse.mkv", {"rate": 1}),
        ("late.ts", {"start_s": 3600}),
        ("wraps.ts", {"start_s": 95442}),
        ("browser.webm", {"codec": "libvpx", "options": {"live": "1"}}),
        ("old.avi", {"codec": "mpeg4"}),
        ("bare.h264", {"rate": 24}),
        ("10:30 100% %03d 日本.mp4", {}),
    ],
)
def test_what_is_shown_has_its_true_time(tmp_path, name, how):
    looks, _, problems = decode(write(tmp_path / name, SHOTS, **how))
    assert colours(looks) == "r" * 8 + "b" * 8
    assert [look.time_s for look in looks] == [i / 4 for i in range(16)]
    assert problems == []


def test_a_clock_that_restarts_carries_on(tmp_path):
    parts = [
        write(tmp_path / f"{i}.ts", [shot], video_options={"bf": "0"})
        for i, shot in enumerate(SHOTS)
    ]
    (tmp_path / "both.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    looks, _, problems = decode(tmp_path / "both.ts")
    assert (colours(looks), problems) == ("r" * 8 + "b" * 8, [])


def test_a_transport_stream_that_ends_inside_a_packet_is_truncated(tmp_path):
    path = write(tmp_path / "v.ts", SHOTS)
    path.write_bytes(path.read_bytes()[:-1000])
    assert "truncated" in decode(path)[2][0]


def test_resuming_gives_the_same_looks(tmp_path):
    path = write(tmp_path / "v.mp4", SHOTS * 4, rate=30)
    whole, resumed = decode(path)[0], decode(path, from_s=9.5)[0]
    assert [look.time_s for look in resumed] == [look.time_s for look in whole[38:]]
    assert colours(resumed) == colours(whole[38:])


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_recording_is_shown_upright(tmp_path, degrees):
    upright = BLUE.copy()
    upright.paste("red", (0, 0, 100, 60))
    stored = [(1, upright.rotate(-degrees, expand=True))]
    path = write(tmp_path / "v.mp4", stored, prepare=lambda s: s.set_display_rotation(degrees))
    looks, *_ = decode(path)
    assert looks[0].picture.image(1000).size == (320, 180)
    assert colours(looks[:1]) == "r"


def test_wide_pixels_are_stretched(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    looks, *_ = decode(write(tmp_path / "v.mp4", [(1, RED.resize((160, 180)))], prepare=widen))
    assert looks[0].picture.image(1000).size == (320, 180)


def test_one_frame_is_one_look(tmp_path):
    assert colours(decode(write(tmp_path / "v.mp4", [(1 / 25, RED)], rate=25))[0]) == "r"


def test_sound_that_starts_late_keeps_its_time(tmp_path):
    _, sounds, _ = decode(
        write(tmp_path / "v.mkv", SHOTS, TONE, sound_start_s=3, audio_codec="flac")
    )
    assert loud_from_s(sounds) == pytest.approx(3, abs=0.05)


@pytest.mark.parametrize("gains", [[1, -1], [0, 0, 1, 0, 0, 0]], ids=["inverted", "centre"])
def test_no_channel_layout_mixes_to_silence(tmp_path, gains):
    channels = np.outer(gains, TONE).astype(np.float32)
    _, sounds, _ = decode(write(tmp_path / "v.mkv", (), channels, audio_codec="flac"))
    assert loud_from_s(sounds) < 0.05


def noisy(path, **how):
    rng = np.random.default_rng(0)
    frames = [
        (1 / 8, Image.fromarray(rng.integers(0, 255, (90, 160, 3), np.uint8))) for _ in range(96)
    ]
    return write(path, frames, **how)


def test_a_truncated_file_gives_what_it_holds_and_says_so(tmp_path):
    path = noisy(tmp_path / "v.mp4", options={"movflags": "faststart"})
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    looks, _, problems = decode(path)
    assert 5 < looks[-1].time_s < 7
    assert "truncated" in problems[0]
    assert "of 0:12" in problems[0]


@pytest.mark.parametrize("name", ["v.mp4", "v.ts", "v.mkv"])
def test_damage_in_the_middle_is_skipped_and_reported(tmp_path, name):
    data = bytearray(noisy(tmp_path / name).read_bytes())
    data[len(data) // 2 : len(data) * 6 // 10] = bytes(len(data) * 6 // 10 - len(data) // 2)
    (tmp_path / name).write_bytes(data)
    looks, _, problems = decode(tmp_path / name)
    assert looks[-1].time_s > 11
    assert "damaged between 0:0" in problems[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<!doctype html><title>Sign in</title>", "web page"),
        (b"\0\0\0\x18ftypisom\0\0\2\0isomiso2\0\0\0\x08mdat", "moov"),
        (b"Minutes of the meeting\n" * 50, "not a video"),
    ],
)
def test_a_file_that_is_no_video_is_named_for_what_it_is(tmp_path, content, cause):
    (tmp_path / "v.mp4").write_bytes(content)
    with pytest.raises(MediaError, match=cause):
        probe(tmp_path / "v.mp4")


@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8"])
@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile real.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nreal.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_opens_no_other_file(tmp_path, name, playlist):
    write(tmp_path / "real.ts", SHOTS)
    (tmp_path / name).write_text(playlist)
    with pytest.raises(MediaError, match="playlist"):
        probe(tmp_path / name)


def test_frames_over_the_limit_are_refused_from_the_header(tmp_path):
    (tmp_path / "v.y4m").write_bytes(b"YUV4MPEG2 W12000 H12000 F1:1 Ip A1:1 C420\nFRAME\n")
    with pytest.raises(MediaError, match="the limit is 67 megapixels"):
        probe(tmp_path / "v.y4m")


def test_a_video_over_the_limit_is_refused_from_the_header(tmp_path):
    with av.open(str(tmp_path / "v.mkv"), "w") as file:
        stream = file.add_stream("libx264", 1)
        for second in (0, 8 * 24 * 3600):
            frame = av.VideoFrame.from_image(RED)
            frame.pts = second
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    with pytest.raises(MediaError, match="the limit is 168 hours"):
        probe(tmp_path / "v.mkv")


def test_bars_are_trimmed_but_a_dark_side_is_not():
    boxed, lopsided = Image.new("RGB", (320, 180)), Image.new("RGB", (320, 180))
    boxed.paste("white", (60, 0, 260, 180))
    lopsided.paste("white", (0, 0, 100, 180))
    assert (trim_bars(boxed).size, trim_bars(lopsided).size) == ((200, 180), (320, 180))
