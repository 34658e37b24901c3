"""What a home holds. An index is read again only once it has changed."""

import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from scrubjay.clock import format_time, format_wall
from scrubjay.errors import StoreError
from scrubjay.index import catalog
from scrubjay.index.retention import apply_retention
from scrubjay.index.store import Store, Track


@dataclass(frozen=True, eq=False)
class Volume:
    """One video's index, as it stood when it was read."""

    path: Path
    facts: dict[str, Any]
    tracks: dict[str, Track]
    readable: bool = True
    loaded: dict[str, Any] = field(default_factory=dict)  # what search has read of it

    @property
    def key(self) -> str:
        return self.path.parent.name

    @property
    def is_stream(self) -> bool:
        return "name" in self.facts

    @property
    def video(self) -> str:
        """A stream's name, or where a file was last seen."""
        return self.facts.get("name") or self.facts.get("path", self.key)

    @property
    def origin(self) -> float | None:
        """A camera's wall clock at time zero, in Unix seconds."""
        return self.facts.get("origin")

    @property
    def recorded(self) -> float | None:
        return self.origin or self.facts.get("recorded")

    @property
    def end_s(self) -> float:
        return max((track.until_s for track in self.tracks.values()), default=0.0)

    @property
    def is_whole(self) -> bool:
        return bool(self.tracks) and all(track.complete for track in self.tracks.values())

    def named(self, video: str) -> "Volume":
        """Under the name of another copy of its file."""
        return replace(self, facts=self.facts | {"path": video})

    def clock(self, time_s: float) -> str:
        return format_time(time_s) if self.origin is None else format_wall(self.origin + time_s)


@dataclass(frozen=True)
class Entry:
    video: str
    key: str
    state: str  # complete, indexing, partial, live, stream or unreadable
    duration_s: float
    size_bytes: int
    recorded: str  # local date and time; empty if unknown

    @classmethod
    def of(cls, volume: Volume) -> "Entry":
        folder = volume.path.parent
        if not volume.readable:
            state = "unreadable"
        elif volume.is_stream:
            state = "live" if catalog.is_being_written(folder) else "stream"
        elif volume.is_whole:
            state = "complete"
        else:
            state = "indexing" if catalog.is_being_written(folder) else "partial"
        length_s = volume.facts.get("duration_s") or volume.facts.get("header_s") or volume.end_s
        recorded = format_wall(volume.recorded) if volume.recorded else ""
        return cls(volume.video, volume.key, state, length_s, catalog.disk_use(folder), recorded)


_read: dict[Path, tuple[list[tuple[int, int, int]], Volume]] = {}


def volumes(home: Path) -> list[Volume]:
    apply_retention(home)
    paths = set(home.glob("videos/*/index.sqlite"))
    for path in [path for path in list(_read) if path not in paths]:
        _read.pop(path, None)
    found = (volume for path in paths if (volume := volume_at(path)))
    return sorted(found, key=lambda volume: (volume.video, volume.key))


def entries(home: Path) -> list[Entry]:
    return [Entry.of(volume) for volume in volumes(home)]


def volume_at(path: Path) -> Volume | None:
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
        with Store(path) as store:
            volume = Volume(path, store.facts(), store.tracks())
    except StoreError:
        return Volume(path, {}, {}, readable=False) if path.exists() else None
    if time.time_ns() - max(marks)[0] > catalog.SETTLED_NS:
        _read[path] = marks, volume
    return volume
