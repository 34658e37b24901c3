"""What a user can name as a video: a file, a folder, a web address, or an object in a store."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path, PurePath

from scrubjay.addresses import scheme, shown
from scrubjay.errors import InputError, MediaError
from scrubjay.library.folders import MEDIA_SUFFIXES, videos_under
from scrubjay.library.receipts import DOWNLOADS

Video = str | os.PathLike[str]
Videos = Video | Iterable[Video]

WEB = ("http", "https")
_LIVE = ("rtsp", "rtsps", "rtmp", "rtmps", "srt", "udp")


def listed(videos: Videos) -> list[str]:
    several = [videos] if isinstance(videos, str | os.PathLike) else videos
    return [os.fspath(video) for video in several]


def find_videos(paths: Videos) -> list[str]:
    """The files and addresses among the paths, and the videos under the folders."""
    found = []
    for given in listed(paths):
        inside = _under(given)
        if inside == []:
            raise InputError(f"There are no videos under {shown(given)}.")
        found += inside or [given if scheme(given) else str(Path(given).expanduser())]
    return list(dict.fromkeys(found))


def is_folder(video: str) -> bool:
    if scheme(video) in ("", *WEB, *_LIVE):
        return os.path.isdir(os.path.expanduser(video))  # noqa: PTH111, PTH112  these never raise
    return _under(video) is not None


def local_file(video: Video, home: Path) -> Path:
    """The file itself, or for an address, its download."""
    video = os.fspath(video)
    if not scheme(video):
        return Path(video).expanduser()
    if scheme(video) == "file":
        from scrubjay.contact_sheet import path_of

        return Path(path_of(video))
    if scheme(video) in _LIVE:
        raise MediaError("That is a stream. Use `scrubjay watch`, then ask by its name.")
    from scrubjay.library import downloads

    fetch = downloads.from_web if scheme(video) in WEB else downloads.from_store
    return fetch(video, download_folder(video, home))


def download_folder(address: str, home: Path) -> Path:
    return home / DOWNLOADS / hashlib.sha256(address.encode()).hexdigest()[:16]


def _under(given: str) -> list[str] | None:
    """None for anything but a folder."""
    if not scheme(given):
        return videos_under(Path(given).expanduser()) if is_folder(given) else None
    if scheme(given) in (*WEB, *_LIVE):
        return None
    from scrubjay.library import stores

    return None if PurePath(given).suffix.lower() in MEDIA_SUFFIXES else stores.videos_under(given)
