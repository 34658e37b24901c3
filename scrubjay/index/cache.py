"""What questions found out about frames. It can be deleted at any time."""

import hashlib
import json
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from scrubjay.index.catalog import INDEX
from scrubjay.index.database import Database, explained, require_index

_SCHEMA = "CREATE TABLE found (key TEXT PRIMARY KEY, time_s REAL NOT NULL, value TEXT NOT NULL)"


class Cache:
    """Keyed by a frame's own bytes, so a later question can tell an earlier one nothing new."""

    def __init__(self, video_folder: Path, *, enabled: bool) -> None:
        self._folder = video_folder / "cache"
        self._index_path = video_folder / INDEX
        self._enabled = enabled

    def remember(self, time_s: float, jpeg: bytes, key: Any, compute: Callable[[], Any]) -> Any:
        if not self._enabled:
            return json.loads(json.dumps(compute()))
        digest = hashlib.sha256(jpeg + json.dumps(key).encode()).hexdigest()
        with self._open() as found:
            if rows := found.rows("SELECT value FROM found WHERE key = ?", [digest]):
                return json.loads(rows[0][0])
            value = json.dumps(compute())
            found.rows("INSERT OR REPLACE INTO found VALUES (?, ?, ?)", [digest, time_s, value])
            return json.loads(value)

    def link(self, time_s: float, jpeg: bytes, *, is_stored: bool = True) -> str:
        """A file: URI at which a frame can be opened from a trace. Others may be crops of it."""
        variant = "" if is_stored else f"_{hashlib.sha256(jpeg).hexdigest()[:12]}"
        path = self._folder / "frames" / f"{time_s:.2f}{variant}.jpg"
        require_index(self._index_path)
        with explained(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(f".{threading.get_native_id()}.tmp")
            draft.write_bytes(jpeg)
            draft.replace(path)
        return path.absolute().as_uri()

    def drop_before(self, time_s: float) -> None:
        with self._open() as found:
            found.rows("DELETE FROM found WHERE time_s < ?", [time_s])
        for path in (self._folder / "frames").glob("*.jpg"):
            if float(path.stem.partition("_")[0]) < time_s:
                path.unlink(missing_ok=True)

    def _open(self) -> Database:
        require_index(self._index_path)
        return Database(self._folder / "found.sqlite", _SCHEMA, version=1)
