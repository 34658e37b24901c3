"""Shared folders and object stores, through fsspec."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any

from scrubjay.errors import ScrubjayError, StoreError
from scrubjay.library.sources import shown
from scrubjay.media.sidecar import belongs_to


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


def versions(store: Any, path: str) -> dict[str, str]:
    """A video and its subtitle files, each with a mark that changes when it does."""
    video = PurePosixPath(path)
    beside = store.ls(str(video.parent), detail=False)
    files = [path, *(other for other in beside if belongs_to(video, PurePosixPath(other).name))]
    marks = ("size", "mtime", "ETag", "etag", "generation", "created")
    return {file: repr([store.info(file).get(mark) for mark in marks]) for file in files}
