"""A named stream's index: its clock, its gaps, and what it keeps."""

import math
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress

from filelock import FileLock, Timeout

from scrubjay.errors import InputError, StoreError
from scrubjay.index import catalog
from scrubjay.index.database import explained
from scrubjay.index.retention import (
    RETENTION,
    Retention,
    expire,
    stored_retention,
    stream_end_s,
)
from scrubjay.index.segments import segments
from scrubjay.index.store import GAPS, Store
from scrubjay.ingest.recipes import EMBEDDER, recipes, record_revisions
from scrubjay.ingest.streams import require_same_embedder, unfinished_gaps
from scrubjay.live.sleep import MIN_SLEEP_S
from scrubjay.media.decode import LOOK_S
from scrubjay.models.registry import Models
from scrubjay.records import Record
from scrubjay.tooling.base import Tool

LOCK_WAIT_S = 2.0  # a listing may be trying the lock, or expiring the stream


class Camera:
    def __init__(self, name: str, models: Models, *, realtime: bool, is_file: bool) -> None:
        self._models = models
        self.key = catalog.stream_key(name)
        self.folder = catalog.folder(models.settings.home, self.key)
        self._is_new = not self.folder.exists()
        self.store = Store(catalog.index_path(models.settings.home, self.key), create=True)
        self._lock = FileLock(self.folder / catalog.WRITER_LOCK, thread_local=False)
        try:
            with explained(self.folder), suppress(Timeout):
                self._lock.acquire(timeout=LOCK_WAIT_S)
            if not self._lock.is_locked:
                raise InputError(
                    f"{name} is already being watched. Ask it, or choose another name."
                )
            require_same_embedder(self.store, models, name)
            self._set_clock(name, realtime=realtime, is_file=is_file)
            self._retention = self._chosen_retention()
            self.store.set_fact(RETENTION, self._retention._asdict())
        except BaseException:
            self.close(keep_empty=False)
            raise
        self.origin: float | None = self.store.fact("origin")
        now_s = max(self.end_s, time.time() - self.origin if self.origin else 0.0)
        self._zero = time.monotonic() - now_s

    @property
    def end_s(self) -> float:
        return stream_end_s(self.store)

    def clock(self) -> float:
        """Follows the wall clock forward, as after sleep, but never back, which would fold time."""
        if self.origin:
            wall_zero = time.monotonic() - (time.time() - self.origin)
            if wall_zero < self._zero - MIN_SLEEP_S:
                self._zero = wall_zero
        return time.monotonic() - self._zero

    def resume(self, tools: Sequence[Tool], why: str) -> float:
        """Readies every track to carry on from now, records the gap, and returns the time."""
        store, embed, embedder = self.store, self._models.embed_text, self._models.name(EMBEDDER)
        tracks, end_s = store.tracks(), self.end_s
        if not tracks and self.origin:  # time zero is the first frame
            self.origin, self._zero = time.time(), time.monotonic()
            store.set_fact("origin", self.origin)
        now_s = self.clock() if self.origin and tracks else 0.0
        start_s = math.ceil(max(end_s, now_s) / LOOK_S) * LOOK_S
        store.append(GAPS, unfinished_gaps(store), embed, until_s=end_s)
        for track in tracks.values():  # a crash leaves records open
            store.append(track.name, [], embed, until_s=track.until_s, complete=True)
            if track.embedder != embedder:
                store.embed_again(track.name, embedder, embed)
        if start_s > end_s + LOOK_S:
            gap = Record(end_s, start_s, data={"why": why})
            store.append(GAPS, [gap], embed, until_s=start_s)
        store.set_fact("failures", {})
        # A stream cannot be watched again, so what an earlier recipe made is kept.
        for name, recipe in recipes(tools, self._models, None).items():
            store.carry_on(name, recipe, embedder, start_s)
        record_revisions(store, (tool.track for tool in tools))
        return start_s

    def expire(self, *, recording: bool) -> None:
        now_s = self.clock() if self.origin else self.end_s
        expire(self.store, self._retention, now_s, recording=recording)

    def close(self, *, keep_empty: bool) -> None:
        """Without `keep_empty`, a new stream at which nothing arrived is removed."""
        is_empty = False
        if self._is_new and self._lock.is_locked and not keep_empty:
            with suppress(StoreError):
                is_empty = not (self.store.counts() or segments(self.folder))
        self.store.close()
        self._lock.release()
        if is_empty:
            shutil.rmtree(self.folder, ignore_errors=True)

    def _set_clock(self, name: str, *, realtime: bool, is_file: bool) -> None:
        wall, had_wall = realtime and not is_file, self.store.fact("origin") is not None
        if not self.store.tracks():
            self.store.set_fact("name", name)
            self.store.set_fact("origin", time.time() if wall else None)
        elif wall and not had_wall:
            raise InputError(
                f"The stream {name} began with a file or with timed frames, so it has no times "
                "of day. Watch a camera under another name, or forget this one first."
            )
        elif had_wall and not realtime:
            raise InputError(
                f"The stream {name} keeps times of day, which input with realtime=False does "
                "not have. Choose another name."
            )

    def _chosen_retention(self) -> Retention:
        """A limit that is not given stays as it was stored, so a default never shortens it."""
        settings = self._models.settings
        given = Retention(settings.retention_hours, settings.retention_gb)
        stored = stored_retention(self.store) or given
        return Retention(
            given.hours if "retention_hours" in settings.model_fields_set else stored.hours,
            given.gb if "retention_gb" in settings.model_fields_set else stored.gb,
        )
