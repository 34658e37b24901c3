import os
from contextlib import suppress
from pathlib import Path

import fsspec
import pytest

from scrubjay import ScrubjayError
from scrubjay.addresses import shown
from scrubjay.library.sources import find_videos, local_file
from tests.footage import sign, write


@pytest.fixture
def store():
    yield (store := fsspec.filesystem("memory"))
    with suppress(FileNotFoundError):
        store.rm("/share", recursive=True)


def test_a_folder_gives_every_recording_and_nothing_else(tmp_path, store):
    def made(form, codec="libx264"):
        shots = [(1, sign("", size=(64, 64)))]
        return write(tmp_path / "made", shots, form=form, codec=codec, rate=25).read_bytes()

    mp4, ts, mpeg = made("mp4"), made("mpegts"), made("mpeg", "mpeg2video")
    wanted = {
        "trip.mp4": mp4, "VTS_01_1.VOB": mpeg, "MOV001.MOD": mpeg, "tv.ts": ts, "cut.ts": ts[50:],
        "tv.rec": ts, "no suffix": mp4, "old.bak": made("matroska"), "broken.mp4": b"text",
        "Recycled/art.mp4": mp4, "proxy/how it works.mp4": mp4, "M4ROOT/CLIP/C0001.MP4": mp4,
    }  # fmt: skip
    bins = ("@eaDir/trip.mp4", "#recycle", "$RECYCLE.BIN/S-1-5", "@Recycle", ".Trash-1000",
            "@Recently-Snapshot", "System Volume Information", "lost+found", "__MACOSX")  # fmt: skip
    copies = ("GL010001.LRV", "DJI_0001.LRF", "._trip.mp4", "b.mp4.part", "Proxy/trip.mov",
              "M4ROOT/SUB/C0001S03.MP4", *(f"{name}/a.mp4" for name in bins))  # fmt: skip
    others = dict.fromkeys(copies, mp4) | {
        "app.ts": b"Greeter.greet();\n" * 99, "app.d.mts": b"export {};", "empty.ts": b"",
        "go.mod": b"module a\n", "grub.mod": b"\x7fELF\0\0", "LICENSE": b"G" * 999,
        "photo.hif": b"\0\0\0\x18ftypheix",
    }  # fmt: skip
    for name, content in (wanted | others).items():
        (path := tmp_path / "share" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        store.pipe(f"/share/{name}", content)
    for root in (tmp_path / "share", "memory://share"):
        found = [Path(video).as_posix().split("/share/")[1] for video in find_videos(root)]
        assert found == sorted(wanted)
    assert len(find_videos(tmp_path / "share" / "#recycle")) == 1


def test_a_folder_that_is_left_out_is_named(tmp_path, monkeypatch, caplog):
    for name in ("share/a.mp4", "share/locked/b.mp4", "elsewhere/c.mp4"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "share" / "link").symlink_to(tmp_path / "elsewhere")

    def refusing(path, scandir=os.scandir):  # permissions do not bind root
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert find_videos(tmp_path / "share") == [str(tmp_path / "share" / "a.mp4")]
    assert "locked is left out: Permission denied" in caplog.text
    assert "link is a link" in caplog.text
    caplog.clear()
    find_videos((tmp_path / "share").as_uri())
    assert "locked is left out" in caplog.text
    with pytest.raises(ScrubjayError, match="locked: Permission denied"):
        find_videos(tmp_path / "share" / "locked")


@pytest.mark.parametrize("name", ["ann@example.com/talk.mp4", "talk@2x.mp4", "@home/a @ 10.mp4"])
def test_an_object_keeps_its_whole_name_and_its_date(store, home, name):
    store.pipe(f"/share/{name}", b"video")
    [address] = find_videos("memory://share")
    assert shown(address) == address
    assert shown(f"s3://share/{name}") == f"s3://share/{name}"
    copy = local_file(address, home)
    assert (copy.name, copy.read_bytes()) == (Path(name).name, b"video")
    changed = store.modified(f"/share/{name}").timestamp()
    assert copy.stat().st_mtime == pytest.approx(changed, abs=1e-5)
