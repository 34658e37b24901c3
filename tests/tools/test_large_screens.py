import av
import pytest
from PIL import Image, ImageDraw, ImageFont

import scrubjay
from scrubjay.media.picture import Picture, Scalers
from tests.footage import write


def terminal(size, code):
    image = Image.new("RGB", size, "#1e1e1e")
    text = f"The nightly build has finished\nThe upload failed with error code {code}"
    ImageDraw.Draw(image).text((600, 300), text, "#dddddd", ImageFont.load_default(16), spacing=8)
    return image


def test_small_text_on_a_wide_screen_is_read_and_so_is_one_changed_digit(tmp_path, home):
    shots = [(1.5, terminal((3440, 1440), code)) for code in ("E4821", "E4820")]
    video = write(tmp_path / "screen.mp4", shots, rate=2, video_options={"crf": "16"})
    settings = scrubjay.Settings(without=["embedding", "asr"])
    texts = [record.text for record in scrubjay.export(video, "text", settings=settings)]
    assert [(text[-5:], "nightly" in text) for text in texts] == [("E4821", True), ("E4820", True)]


@pytest.mark.parametrize(
    ("size", "kept"),
    [
        ((1920, 1080), (1920, 1080)),
        ((5120, 1440), (5120, 1440)),
        ((1440, 2560), (1440, 2560)),
        ((5120, 2880), (3840, 2160)),
    ],
)
def test_a_still_picture_keeps_its_pixels_up_to_those_of_4k(size, kept):
    picture = Picture(av.VideoFrame(*size, "yuv420p"), Scalers())
    assert picture.image(picture.legible_side).size == kept
