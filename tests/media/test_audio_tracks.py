import numpy as np
import pytest

from scrubjay.media.container import open_file
from scrubjay.media.cut import cut
from scrubjay.media.decode import Decoder
from scrubjay.records import Span
from tests.footage import RATE, soundtrack, write
from tests.tracks import mux

MINE, THEIRS = soundtrack(12, (0, "shop")), soundtrack(12, (7, "ticket"))


def recording(folder, *tracks):
    files = [
        (write(folder / f"{i}.mka", sound=samples, audio_codec="flac", form="matroska"), tags)
        for i, (samples, tags) in enumerate(tracks)
    ]
    return mux(folder / "call.mkv", *files)


def heard(path):
    with open_file(path) as container:
        sounds = list(Decoder(container, path.name).read(None, sound=True))
    return np.concatenate([sound.samples for sound in sounds])


def loudness(samples):
    """Of each second."""
    return samples[: 11 * RATE].reshape(11, RATE).std(axis=1)


@pytest.mark.parametrize(
    "tracks",
    [
        [(MINE, {"title": "Mic"}), (THEIRS, {"title": "Desktop"})],
        [(MINE[: 5 * RATE], {}), (0 * MINE, {}), (THEIRS, {})],
        [(MINE + THEIRS, {}), (MINE, {"title": "Mic"}), (THEIRS, {"title": "Desktop"})],
    ],
)
def test_both_sides_of_a_call_are_heard_once_and_cut_together(tmp_path, tracks):
    call = recording(tmp_path, *tracks)
    both = loudness(heard(write(tmp_path / "both.mkv", sound=MINE + THEIRS, audio_codec="flac")))
    assert loudness(heard(call)) == pytest.approx(both, abs=0.002)
    cut([(call, Span(0, 12))], tmp_path / "clip.mp4")
    assert loudness(heard(tmp_path / "clip.mp4")) == pytest.approx(both, abs=0.01)


@pytest.mark.parametrize(
    "other",
    [
        (THEIRS, {"language": "dan"}),
        (THEIRS, {"title": "Director's commentary"}),
        (THEIRS, {"flag": "visual_impaired"}),
        (soundtrack(12, (0, "ticket")), {}),
    ],
)
def test_dubs_and_commentaries_stay_apart(tmp_path, other, caplog):
    film = recording(tmp_path, (MINE, {"language": "eng"}), other)
    assert loudness(heard(film)) == pytest.approx(loudness(heard(tmp_path / "0.mka")), abs=0.002)
    assert "stream 1 is left out" in caplog.text
