"""Removing all that is stored of a video.

What leads to a thing is removed after the thing itself, so a run that is killed can be run again.
Nothing is written until space has been freed, so it works on a full disk.
"""

import logging
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from scrubjay.addresses import scheme, shown
from scrubjay.errors import InputError, MediaError, StoreError
from scrubjay.index import catalog
from scrubjay.index.conversations import forget_turns
from scrubjay.index.database import explained
from scrubjay.index.listing import indexes
from scrubjay.index.video import VideoIndex
from scrubjay.library.receipts import delete_kept, is_upload, kept_video
from scrubjay.library.sources import download_folder

logger = logging.getLogger("scrubjay")


class Copies(Protocol):
    """What is kept of videos outside the home."""

    def key_of(self, video: str) -> str | None: ...

    def remove(self, key: str, video: str, index: VideoIndex | None) -> bool: ...


def forget(video: str, home: Path, copies: Copies) -> bool:
    """By a stream's name, an address, a folder, a file's content, or the path that a file had.

    Returns whether anything was stored.
    """
    place = download_folder(video, home) if scheme(video) else Path(video).expanduser().absolute()
    name = video if scheme(video) else str(place)
    held = {index.key: index for index in indexes(home)}
    keys = _keys(video, place, home, held) if video else set()
    places = catalog.places(home)
    if published := copies.key_of(name):
        keys.add(published)
    if any(catalog.is_being_written(catalog.folder(home, key)) for key in keys):
        raise InputError(f"{shown(video)} is being indexed or watched. Stop that first.")
    found = False
    for key in keys:
        # The copies go first: if one cannot be reached, the same command can be run again.
        found |= copies.remove(key, name, held.get(key))
        for path in (path for path, then in places.items() if then == key):
            found |= _remove_kept(path, home)
        found |= _remove_index(catalog.folder(home, key))
        forget_turns(home, key)
    for key in keys & set(places.values()):
        catalog.forget_key(home, key)
    if scheme(video) and (download := kept_video(place, home)):
        found |= _remove_kept(download, home)
    return found


def _keys(video: str, place: Path, home: Path, held: dict[str, VideoIndex]) -> set[str]:
    with suppress(InputError):  # it is not a stream's name
        if catalog.folder(home, key := catalog.stream_key(video)).exists() and not place.is_file():
            return {key}
    keys = {
        key
        for key, index in held.items()
        if video in (key, index.video) or Path(index.video).is_relative_to(place)
    }
    # A run that was killed may have removed an index, and not yet the files beside it.
    places = catalog.places(home).items()
    keys |= {key for path, key in places if key not in held and path.is_relative_to(place)}
    with suppress(MediaError):  # it is not a file
        try:
            keys.add(catalog.file_key(home, place))
        except StoreError:
            keys.add(catalog.fresh_key(home, place))
    return keys


def _remove_kept(path: Path, home: Path) -> bool:
    if kept_video(path.parent, home) == path:
        with explained(path):
            delete_kept(path)
        return True
    if is_upload(path, home):
        logger.warning("%s may be an upload, but has no receipt. Delete it yourself.", path)
    return False


def _remove_index(folder: Path) -> bool:
    if not folder.exists():
        return False
    with explained(folder):
        for part in folder.iterdir():
            if part.is_dir() and not part.is_symlink():
                shutil.rmtree(part, ignore_errors=True)  # a question may be adding to its cache
        (folder / catalog.INDEX).unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        if folder.exists():  # this time, a failure is reported
            shutil.rmtree(folder)
    return True
