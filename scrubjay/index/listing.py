"""What a home holds. An index is read again only once it has changed."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scrubjay.clock import format_wall
from scrubjay.errors import StoreError
from scrubjay.index import catalog
from scrubjay.index.retention import apply_retention
from scrubjay.index.video import VideoIndex


@dataclass(frozen=True)
class Entry:
    video: str
    key: str
    state: str  # complete, indexing, partial, live, stream, unreadable, or on a server, missing
    duration_s: float
    size_bytes: int
    recorded: str  # local date and time; empty if unknown

    @classmethod
    def of(cls, index: VideoIndex) -> "Entry":
        folder = index.folder
        if not index.readable:
            state = "unreadable"
        elif index.is_stream:
            state = "live" if index.is_being_written else "stream"
        elif index.is_whole:
            state = "complete"
        else:
            state = "indexing" if index.is_being_written else "partial"
        length_s = index.facts.get("duration_s") or index.facts.get("header_s") or index.end_s
        recorded = format_wall(index.recorded) if index.recorded else ""
        if "size" not in index.loaded:
            index.loaded["size"] = catalog.disk_use(folder)
        return cls(index.video, index.key, state, length_s, index.loaded["size"], recorded)


_read: dict[Path, tuple[list[tuple[int, int, int]], VideoIndex]] = {}


def indexes(home: Path) -> list[VideoIndex]:
    apply_retention(home)
    paths = set(home.glob("videos/*/index.sqlite"))
    for path in [path for path in list(_read) if path not in paths]:
        _read.pop(path, None)
    found = (index for path in paths if (index := index_at(path)))
    return sorted(found, key=lambda index: (index.video, index.key))


def entries(home: Path) -> list[Entry]:
    return [Entry.of(index) for index in indexes(home)]


def index_at(path: Path) -> VideoIndex | None:
    marks = []
    for file in (path, path.with_name(f"{path.name}-wal")):
        with suppress(FileNotFoundError):
            if (status := file.stat()).st_size:  # a reader leaves an empty log
                marks.append((status.st_mtime_ns, status.st_size, status.st_ino))
    if not marks:
        return None
    if (held := _read.get(path)) and held[0] == marks:
        return held[1]
    try:
        index = VideoIndex.read(path)
    except StoreError:
        return VideoIndex(path, {}, {}, readable=False) if path.exists() else None
    if time.time_ns() - max(marks)[0] > catalog.SETTLED_NS:
        _read[path] = marks, index
    return index
