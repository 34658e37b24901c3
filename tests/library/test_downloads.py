import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler

import av
import fsspec
import numpy as np
import pytest

from scrubjay import ScrubjayError
from scrubjay.library.downloads import from_store, from_web
from scrubjay.library.pages import live_stream
from scrubjay.media.joining import join
from tests.footage import RATE, handling, sign, write

VTT = "WEBVTT\n\n00:00.100 --> 00:01.000\nHello\n"


class Site(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.send_error(429) if "busy" in self.path else super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")  # no ffmpeg
    monkeypatch.chdir(tmp_path)
    with handling(partial(Site, directory=tmp_path)) as server:
        yield f"http://127.0.0.1:{server.server_port}"


def picture(path, height=90, **options):
    return write(path, [(2, sign("", size=(height * 16 // 9, height)))], rate=4, **options)


def silence(seconds=2):
    return np.zeros(seconds * RATE, np.float32)


def playlist(path, *segments, end="#EXT-X-ENDLIST"):
    listed = "".join(f"#EXTINF:2,\n{segment}\n" for segment in segments)
    path.write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n{listed}{end}\n")


def content(path):
    """The picture's height, its frames, and the seconds of sound."""
    with av.open(str(path)) as file:
        frames = list(file.decode(video=0, audio=0))
    seen = [frame for frame in frames if isinstance(frame, av.VideoFrame)]
    heard_s = sum(f.samples / f.sample_rate for f in frames if isinstance(f, av.AudioFrame))
    return seen[0].height, len(seen), round(heard_s)


def test_dash_gives_the_best_picture_up_to_1080p_with_its_sound_and_its_own_words(site, tmp_path):
    picture(tmp_path / "1080.mp4", 1080)
    write(tmp_path / "sound.m4a", sound=silence())
    (tmp_path / "words.vtt").write_text(VTT)
    pictures = "".join(
        f'<Representation id="{h}" codecs="avc1.64" width="{h * 16 // 9}" height="{h}" '
        f'bandwidth="{h}000"><BaseURL>{h}.mp4</BaseURL></Representation>'
        for h in (360, 1080, 2160)
    )
    texts = "".join(
        f'<AdaptationSet mimeType="text/vtt" lang="{language}"><Representation id="{language}" '
        'bandwidth="1"><BaseURL>words.vtt</BaseURL></Representation></AdaptationSet>'
        for language in ("ar", "en", "fr-CA")
    )
    (tmp_path / "talk.mpd").write_text(
        '<?xml version="1.0"?><MPD xmlns="urn:mpeg:dash:schema:mpd:2011" type="static" '
        'mediaPresentationDuration="PT2S"><Period>'
        f'<AdaptationSet mimeType="video/mp4">{pictures}</AdaptationSet>'
        '<AdaptationSet mimeType="audio/mp4" lang="fra"><Representation id="a" codecs="mp4a.40.2" '
        'bandwidth="9"><BaseURL>sound.m4a</BaseURL></Representation></AdaptationSet>'
        f"{texts}</Period></MPD>"
    )
    path = from_web(f"{site}/talk.mpd", tmp_path / "got")
    assert content(path) == (1080, 8, 2)
    names = sorted(file.name for file in path.parent.iterdir())
    assert names == [".fetched.json", "talk.fr-CA.vtt", "talk.mp4"]
    assert json.loads((path.parent / ".fetched.json").read_text()) == ["talk.mp4", None]


@pytest.mark.parametrize("codecs", ["", 'CODECS="avc1.64,mp4a.40.2",'])
def test_hls_gives_its_default_sound_across_a_splice(site, tmp_path, codecs):
    picture(tmp_path / "v.ts", start_s=10)
    write(tmp_path / "a.ts", sound=silence(), start_s=10)
    playlist(tmp_path / "v.m3u8", "v.ts", "v.ts")
    playlist(tmp_path / "en.m3u8", "a.ts", "a.ts")
    sounds = "".join(
        f'#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="{code}",LANGUAGE="{code}",'
        f'DEFAULT={"YES" if code == "en" else "NO"},URI="{code}.m3u8"\n'
        for code in ("de", "en", "fr")
    )
    (tmp_path / "talk.m3u8").write_text(
        f'#EXTM3U\n{sounds}#EXT-X-STREAM-INF:BANDWIDTH=9,{codecs}RESOLUTION=160x90,AUDIO="a"\nv.m3u8\n'
    )
    path = from_web(f"{site}/talk.m3u8", tmp_path / "got")
    assert content(path) == (90, 16, 4)
    with av.open(str(path)) as file:
        assert file.duration / 1e6 == pytest.approx(4, abs=0.4)


@pytest.mark.parametrize(
    ("seen", "codec", "heard", "audio_codec"),
    [
        ("v.webm", "libvpx-vp9", "a.webm", "libopus"),
        ("v.webm", "libvpx", "a.m4a", "aac"),
        ("v.mp4", "libsvtav1", "a.webm", "libopus"),
        ("v.mkv", "libx264", "a.m4a", "aac"),
        ("v.ts", "libx264", "a.aac", "aac"),
    ],
)
def test_the_codecs_of_the_web_are_joined(tmp_path, seen, codec, heard, audio_codec):
    sound = write(tmp_path / heard, sound=silence(), audio_codec=audio_codec)
    with ThreadPoolExecutor() as pool:  # as root, SVT-AV1 leaves its caller at real-time priority
        video = pool.submit(picture, tmp_path / seen, codec=codec).result()
    path = join(video, sound, tmp_path / "both.mp4")
    assert content(path) == (90, 8, 2)


def test_a_chat_is_not_fetched_and_failed_subtitles_are_only_a_note(site, tmp_path, caplog):
    picture(tmp_path / "film.mp4")
    (tmp_path / "words").write_text(VTT)
    tracks = {"live_chat": "words", "en": "busy.vtt?key=hunter2", "fr": "page.html", "de": "words"}
    listed = "".join(f'<track srclang="{code}" src="{src}">' for code, src in tracks.items())
    (tmp_path / "page.html").write_text(f'<video src="film.mp4">{listed}</video>')
    path = from_web(f"{site}/page.html", tmp_path / "got")
    assert path.read_bytes() == (tmp_path / "film.mp4").read_bytes()
    assert [file.name for file in path.parent.glob("*.vtt")] == [f"{path.stem}.de.vtt"]
    assert "429" in caplog.text
    assert "hunter2" not in caplog.text


def test_a_missing_segment_fails_the_download_and_leaves_nothing(site, tmp_path):
    picture(tmp_path / "v.ts")
    playlist(tmp_path / "talk.m3u8", "v.ts", "gone.ts", "v.ts")
    with pytest.raises(ScrubjayError, match="Cannot fetch"):
        from_web(f"{site}/talk.m3u8", tmp_path / "got")
    assert not (tmp_path / "got").exists()


def test_only_a_live_page_has_a_live_stream(site, tmp_path):
    playlist(tmp_path / "live.m3u8", "v.ts", end="")
    playlist(tmp_path / "past.m3u8", "v.ts")
    for name in ("live", "past"):
        (tmp_path / f"{name}.html").write_text(f'<video src="{name}.m3u8"></video>')
    (tmp_path / "text.html").write_text("<p>Nothing to see</p>")
    media, headers = live_stream(f"{site}/live.html")
    assert (media, headers["Referer"]) == (f"{site}/live.m3u8", f"{site}/live.html")
    assert [live_stream(f"{site}/{name}.html") for name in ("past", "text", "gone")] == [None] * 3
    with pytest.raises(ScrubjayError, match="is live"):
        from_web(f"{site}/live.html", tmp_path / "got")


def test_a_fetch_removes_only_what_it_fetched(tmp_path):
    store, folder = fsspec.filesystem("memory"), tmp_path / "got"
    store.pipe({"/kept/a.mp4": b"one", "/kept/a.srt": b"words"})
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "a.mp4").write_text("mine")
    with pytest.raises(ScrubjayError, match="no record of fetching"):
        from_store("memory://kept/a.mp4", tmp_path / "mine")
    assert [file.read_text() for file in (tmp_path / "mine").iterdir()] == ["mine"]
    from_store("memory://kept/a.mp4", folder)
    (folder / "notes.pdf").touch()
    store.rm("/kept/a.srt")
    store.pipe("/kept/a.mp4", b"another")
    assert from_store("memory://kept/a.mp4", folder).read_bytes() == b"another"
    assert sorted(file.name for file in folder.iterdir()) == [".fetched.json", "a.mp4", "notes.pdf"]
