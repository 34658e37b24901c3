"""Everything under one home: listing it, and removing a video from it."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from scrubjay.errors import InputError, StoreError
from scrubjay.index import catalog
from scrubjay.index.database import explained
from scrubjay.index.store import Store


@dataclass(frozen=True)
class Entry:
    video: str  # a file's path when it was last indexed, or a stream's name
    key: str
    state: str  # complete, partial, stream or unreadable
    duration_s: float
    size_bytes: int


def entries(home: Path) -> list[Entry]:
    found = [_entry(path) for path in home.glob("videos/*/index.sqlite")]
    return sorted(found, key=lambda entry: entry.video)


def forget(home: Path, video: str) -> None:
    """By a stream's name, a file's content, or the path of a file that has changed or gone."""
    path = Path(video).expanduser()
    keys = {e.key for e in entries(home) if e.video in (video, str(path.absolute()))}
    keys |= {catalog.known_stream(home, video) or ""}
    if path.is_file() and path.stat().st_size:
        keys.add(catalog.file_key(home, path))
    keys = {key for key in keys if key and catalog.folder(home, key).exists()}
    if not keys:
        raise InputError(f"Nothing is stored of {video}. See `scrubjay list`.")
    for key in keys:
        folder = catalog.folder(home, key)
        with explained(folder):
            try:
                FileLock(folder / "writer.lock").acquire(timeout=0).lock.release()
            except Timeout:
                raise InputError(f"{video} is being indexed or watched. Stop that first.") from None
            shutil.rmtree(folder)
        catalog.forget_key(home, key)


def _entry(path: Path) -> Entry:
    key, size = path.parent.name, catalog.disk_use(path.parent)
    try:
        with Store(path) as store:
            tracks, name = store.tracks().values(), store.fact("name")
            video = name or store.fact("path", key)
    except StoreError:
        return Entry(key, key, "unreadable", 0.0, size)
    whole = bool(tracks) and all(track.complete for track in tracks)
    state = "stream" if name else "complete" if whole else "partial"
    return Entry(video, key, state, max((track.until_s for track in tracks), default=0.0), size)
