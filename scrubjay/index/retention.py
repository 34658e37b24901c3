"""How much of a stream is kept. The limits are stored with it, so they hold when it is stopped."""

import math
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock

from scrubjay.errors import StoreError
from scrubjay.index import catalog
from scrubjay.index.cache import Cache
from scrubjay.index.conversations import expire_turns
from scrubjay.index.database import explained
from scrubjay.index.segments import RECORDING, segments
from scrubjay.index.store import GAPS, Store
from scrubjay.records import Span

RETENTION = "retention"  # the fact that holds a stream's limits
CHECK_EVERY_S = 60.0
EXPIRE_SHARE = 0.1  # of the index, dropped at a time when it alone is over the disk cap


class Retention(NamedTuple):
    hours: float
    gb: float


_checked: dict[Path, tuple[float, list[int]]] = {}  # when, and how the index's files stood then


def apply_retention(home: Path) -> None:
    """Expires each stream that has stored limits and is not being watched. It never fails."""
    for path in home.glob(f"videos/stream-*/{catalog.INDEX}"):
        checked_at, marks = _checked.get(path, (-math.inf, []))
        if abs(time.time() - checked_at) < CHECK_EVERY_S and marks == _marks(path):
            continue
        # A home may be read-only, and the lock's Timeout is an OSError too.
        with suppress(OSError, StoreError):
            _expire_stopped(path)
        _checked[path] = time.time(), _marks(path)


def stored_retention(store: Store) -> Retention | None:
    limits = store.fact(RETENTION)
    return Retention(**limits) if limits else None


def stream_end_s(store: Store) -> float:
    return max((track.until_s for track in store.tracks().values()), default=0.0)


def expire(store: Store, retention: Retention, now_s: float, *, recording: bool) -> None:
    """Drops what is too old. Over the disk cap, recordings go first and the index last.

    The caller holds the writer's lock. While `recording`, the newest file is open and is kept.
    """
    folder, end_s, cap = store.path.parent, stream_end_s(store), retention.gb * 1e9
    with explained(folder):
        if (cutoff_s := _cutoff_s(store, retention, now_s)) is not None:
            _drop_before(store, cutoff_s, recording=recording)
        excess = catalog.disk_use(folder) - cap
        for path in segments(folder)[: -1 if recording else None]:
            if excess > 0:
                excess -= path.stat().st_size
                path.unlink()
        expired_s = store.fact("expired_s", 0.0)
        while excess > 0 and _index_bytes(store) > cap and end_s - expired_s > 2:
            expired_s += max(1, (end_s - expired_s) * EXPIRE_SHARE)
            _drop_before(store, expired_s, recording=recording)


def _expire_stopped(path: Path) -> None:
    if not path.exists() or catalog.is_being_written(path.parent):
        return
    with Store(path) as store:
        if (retention := stored_retention(store)) is None:
            return
        origin = store.fact("origin")
        now_s = stream_end_s(store) if origin is None else time.time() - origin
        is_over_cap = catalog.disk_use(path.parent) > retention.gb * 1e9
        if is_over_cap or _cutoff_s(store, retention, now_s) is not None:
            with FileLock(path.parent / catalog.WRITER_LOCK, timeout=0):
                expire(store, retention, now_s, recording=False)


def _cutoff_s(store: Store, retention: Retention, now_s: float) -> float | None:
    """The time before which everything is too old, or None if that has been dropped already."""
    cutoff_s = min(now_s - retention.hours * 3600, stream_end_s(store) + 1e-3)
    return cutoff_s if cutoff_s > store.fact("expired_s", 0.0) else None


def _drop_before(store: Store, time_s: float, *, recording: bool) -> None:
    folder, end_s = store.path.parent, stream_end_s(store)
    paths = segments(folder)
    starts_s = [float(path.stem) for path in paths]
    # A file ends where the next begins, or before that where the stream was cut off.
    for path, start_s, next_s in zip(paths, starts_s, [*starts_s[1:], math.inf], strict=False):
        if start_s >= time_s or (recording and next_s == math.inf):
            break
        gaps = store.records(GAPS, Span(start_s, next_s))
        cuts_s = [gap.start_s for gap in gaps if gap.start_s > start_s and "track" not in gap.data]
        if min(next_s, end_s, *cuts_s) <= time_s:
            path.unlink()
    if time_s > end_s and not recording:
        for track in store.tracks().values():  # a crash leaves records open, and those never expire
            store.append(track.name, [], _no_vectors, until_s=track.until_s, complete=True)
    Cache(folder, enabled=True).drop_before(time_s)
    expire_turns(folder.parent.parent, folder.name, store.fact("name"), time_s)
    store.drop_before(time_s)


def _no_vectors(_: object) -> np.ndarray:
    return np.zeros((0, 0), np.float32)


def _index_bytes(store: Store) -> int:
    """Without the write-ahead log, whose size is bounded and does not fall as records go."""
    folder = store.path.parent
    [(pages,)], [(page_bytes,)] = store.rows("PRAGMA page_count"), store.rows("PRAGMA page_size")
    others = (path for path in folder.iterdir() if path.is_dir() and path.name != RECORDING)
    return pages * page_bytes + sum(map(catalog.disk_use, others))


def _marks(path: Path) -> list[int]:
    marks = []
    for file in (path, path.with_name(f"{path.name}-wal")):
        with suppress(OSError):
            if (status := file.stat()).st_size:  # a reader leaves an empty log
                marks += [status.st_mtime_ns, status.st_size]
    return marks
