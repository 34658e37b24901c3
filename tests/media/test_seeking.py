import random

import numpy as np
import pytest
from PIL import Image

import scrubjay
from scrubjay import Settings
from scrubjay.api.reading import opened
from scrubjay.media.seeking import pictures_at
from scrubjay.tooling.footage import frames_at
from tests.footage import write

RATE, LENGTH_S = 10, 12


def ramp(first=0, count=RATE * LENGTH_S):
    """The greys of each frame's two halves tell its number."""
    greys = (np.uint8([divmod(number, 12)]) * 20 for number in range(first, first + count))
    return [
        (1 / RATE, Image.fromarray(g.repeat(48, 0).repeat(32, 1)).convert("RGB")) for g in greys
    ]


def number_of(image):
    dozens, units = (round(image.getpixel((x, 24))[1] / 20) for x in (16, 48))
    return 12 * dozens + units


def written(path, shots, **options):
    exact = {"g": "25", "bf": "3", "crf": "4", "sc_threshold": "0"}
    return write(path, shots, rate=RATE, video_options=exact, **options)


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv", "v.flv", "v.ts", "joined.ts"])
def test_the_picture_at_a_time_is_the_one_that_a_player_shows(tmp_path, name):
    video = written(tmp_path / name, ramp(), start_s=3600 * (name == "v.ts"))
    if name == "joined.ts":  # its clock starts again half way
        halves = (written(tmp_path / f"{first}.ts", ramp(first, 60)) for first in (0, 60))
        video.write_bytes(b"".join(half.read_bytes() for half in halves))
    rng = random.Random(name)
    for count in (1, 1, 2, 3, 20):
        numbers = sorted(rng.sample(range(RATE * LENGTH_S), count))
        pictures = pictures_at(video, [(n + 0.5) / RATE for n in numbers], LENGTH_S)
        assert [number_of(picture.image(64)) for picture in pictures] == numbers


def test_frames_come_from_the_file_up_to_now_and_from_the_index_once_it_is_gone(tmp_path, home):
    video, settings = written(tmp_path / "v.mp4", ramp()), Settings(without=["embedding", "ocr"])
    scrubjay.index_video(video, settings=settings)
    with opened(video, settings) as (index, _), index.view(None, now_s=5) as view:
        frames = frames_at(index, view, [4.45, 4.25, 5.05])
        assert [number_of(frame.image) for frame in frames] == [42, 44]
        video.unlink()
        [stored] = frames_at(index, view, [4.45, 4.25])
        assert stored.time_s == view.record_at("frames", 4.25).start_s
