"""The videos that Scrubjay itself keeps. A receipt beside each one says that it may be deleted."""

import json
import os
import re
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from scrubjay.media.sidecar import belongs_to

DOWNLOADS, UPLOADS = "downloads", "uploads"  # folders under the home
RECEIPTS = {DOWNLOADS: ".fetched.json", UPLOADS: ".uploaded.json"}  # each holds [name, version]
UNFINISHED = ".fetching"  # a download in progress, whose receipt has no name yet


def note_upload(path: Path) -> None:
    path.with_name(RECEIPTS[UPLOADS]).write_text(json.dumps([path.name, None]))


def kept_video(folder: Path, home: Path) -> Path | None:
    """The video that a receipt in this folder names."""
    if folder.parent.parent == home and (receipt := RECEIPTS.get(folder.parent.name)):
        with suppress(OSError, ValueError, TypeError):
            name, _ = json.loads((folder / receipt).read_bytes())
            return folder / (Path(name).name or UNFINISHED)
    return None


def is_upload(path: Path, home: Path) -> bool:
    """Release 0.1.0 left no receipt: its uploads each lie alone in a private, random folder."""
    folder = path.parent
    with suppress(OSError):
        return folder.parent == home / UPLOADS and (
            kept_video(folder, home) == path
            or (
                bool(re.fullmatch(r"[a-z0-9_]{8}", folder.name))
                and (os.name == "nt" or stat.S_IMODE(folder.stat().st_mode) == 0o700)
                and list(folder.iterdir()) == [path]
            )
        )
    return False


def delete_kept(video: Path) -> None:
    """With the subtitles that were fetched for it. The receipt goes last, for a rerun to find."""
    folder = video.parent
    shutil.rmtree(folder / UNFINISHED, ignore_errors=True)
    fetched = folder.iterdir() if folder.parent.name == DOWNLOADS else ()
    for path in [video, *(path for path in fetched if belongs_to(video, path.name))]:
        path.unlink(missing_ok=True)
    (folder / RECEIPTS[folder.parent.name]).unlink()
    with suppress(OSError):  # the user has put something else there
        folder.rmdir()
