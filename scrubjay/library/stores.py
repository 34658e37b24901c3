"""Shared folders and object stores, through fsspec."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from scrubjay.addresses import shown
from scrubjay.errors import ScrubjayError, StoreError
from scrubjay.library.folders import HEAD_BYTES, is_system_folder, is_video, without_proxies
from scrubjay.media.sidecar import belongs_to

logger = logging.getLogger("scrubjay")


@contextmanager
def opened(address: str) -> Iterator[tuple[Any, str]]:
    """The file system and the path in it. A failure inside the block names the address."""
    import fsspec

    try:
        store, path = fsspec.url_to_fs(address)
        store.invalidate_cache()  # other machines write there too
        yield store, path
    except ScrubjayError:
        raise
    except Exception as error:  # each store's client has errors of its own
        cause = f"{type(error).__name__}: {error}".replace(address, shown(address))
        raise StoreError(f"Cannot use {shown(address)}: {cause}") from None


def videos_under(address: str) -> list[str] | None:
    """None for anything but a folder. Warns of each folder inside that cannot be read."""
    with opened(address) as (store, root):
        if not store.isdir(root):
            return None
        found, waiting = [], [root]
        while waiting:
            folder = waiting.pop()
            try:
                entries = store.ls(folder, detail=True)
            except OSError as error:
                if folder == root:
                    raise
                name = shown(store.unstrip_protocol(folder))
                logger.warning("The folder %s is left out: %s.", name, type(error).__name__)
                continue
            for entry in entries:
                path = entry["name"].rstrip("/")
                if path == folder.rstrip("/"):  # some stores list an empty object for the folder
                    continue
                if entry["type"] == "directory":
                    if not is_system_folder(PurePosixPath(path).name):
                        waiting.append(path)
                elif is_video(path, partial(_head, store, entry)):
                    found.append(path)
        return [store.unstrip_protocol(path) for path in without_proxies(found)]


def _head(store: Any, entry: dict[str, Any], path: str) -> bytes:
    """A store refuses to give a range of an empty object."""
    return b"" if entry.get("size") == 0 else store.cat_file(path, start=0, end=HEAD_BYTES)


def copy_file(store: Any, path: str, target: Path) -> None:
    """With the time that it was last changed, which may be all that dates a recording."""
    store.get_file(path, str(target))
    with suppress(NotImplementedError):
        changed = store.modified(path).timestamp()
        os.utime(target, (changed, changed))


def versions(store: Any, path: str) -> dict[str, str]:
    """A video and its subtitle files, each with a mark that changes when it does."""
    video = PurePosixPath(path)
    beside = store.ls(str(video.parent), detail=False)
    files = [path, *(other for other in beside if belongs_to(video, PurePosixPath(other).name))]
    marks = ("size", "mtime", "ETag", "etag", "generation", "created")
    return {file: repr([store.info(file).get(mark) for mark in marks]) for file in files}
