"""The one handle on a video's index."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from scrubjay.clock import format_time, format_wall
from scrubjay.index import catalog
from scrubjay.index.cache import Cache
from scrubjay.index.store import Embed, Store, Track
from scrubjay.index.view import View


@dataclass(frozen=True, eq=False)
class VideoIndex:
    """One video's index. `facts` and `tracks` are as they stood when it was opened."""

    path: Path
    facts: dict[str, Any]
    tracks: dict[str, Track]
    readable: bool = True
    loaded: dict[str, Any] = field(default_factory=dict)  # what has been read of it, to keep

    @classmethod
    def open(cls, home: Path, key: str) -> "VideoIndex":
        return cls.read(catalog.index_path(home, key))

    @classmethod
    def read(cls, path: Path) -> "VideoIndex":
        with Store(path) as store:
            return cls(path, store.facts(), store.tracks())

    def store(self) -> Store:
        return Store(self.path)

    def cache(self, *, enabled: bool = True) -> Cache:
        return Cache(self.folder, enabled=enabled)

    @contextmanager
    def view(
        self, embed: Embed, now_s: float | None = None, *, cache: bool = True, from_s: float = 0.0
    ) -> Iterator[View]:
        """What was known at a moment, or by default all that has been indexed."""
        with self.store() as store:
            now_s = self.end_s if now_s is None else now_s
            yield View(store, now_s, embed, self.cache(enabled=cache), from_s)

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def is_being_written(self) -> bool:
        return catalog.is_being_written(self.folder)

    @property
    def expired_s(self) -> float:
        """The time before which a stream's records have been deleted."""
        return self.facts.get("expired_s", 0.0)

    @property
    def problems(self) -> list[str]:
        """What is wrong with the file, such as a missing end."""
        return self.facts.get("problems", [])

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
        """A complete track tells of the whole file, though subtitles may stop short of its end."""
        length_s = self.facts.get("duration_s") or self.facts.get("header_s") or 0.0
        ends_s = (max(t.until_s, length_s if t.complete else 0.0) for t in self.tracks.values())
        return max(ends_s, default=0.0)

    @property
    def is_whole(self) -> bool:
        needed = [track for track in self.tracks.values() if not track.recipe.get("on_demand")]
        return bool(needed) and all(track.complete for track in needed)

    def named(self, video: str) -> "VideoIndex":
        """Under the name of another copy of its file."""
        return replace(self, facts=self.facts | {"path": video})

    def clock(self, time_s: float) -> str:
        return format_time(time_s) if self.origin is None else format_wall(self.origin + time_s)
