"""A named stream's index: its clock, its gaps, and what it keeps."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress

from filelock import FileLock, Timeout

from scrubjay.errors import InputError
from scrubjay.index import catalog
from scrubjay.index.cache import Cache
from scrubjay.index.database import explained
from scrubjay.index.segments import segments
from scrubjay.index.store import GAPS, Store
from scrubjay.ingest.files import EMBEDDER, recipes
from scrubjay.ingest.streams import require_same_embedder
from scrubjay.media.decode import LOOK_S
from scrubjay.models.cast import Models
from scrubjay.records import Record
from scrubjay.tools.base import Tool

EXPIRE_SHARE = 0.1  # of what is kept, dropped at a time when the disk cap is reached


class Camera:
    def __init__(self, name: str, models: Models, *, wall: bool) -> None:
        self._models = models
        self.key = catalog.stream_key(name)
        self.folder = catalog.folder(models.settings.home, self.key)
        self.store = Store(catalog.index_path(models.settings.home, self.key))
        self._lock = FileLock(self.folder / catalog.WRITER_LOCK, thread_local=False)
        try:
            with explained(self.folder), suppress(Timeout):
                self._lock.acquire(timeout=0.2)  # a listing may be trying it
            if not self._lock.is_locked:
                raise InputError(
                    f"{name} is already being watched. Ask it, or choose another name."
                )
            require_same_embedder(self.store, models, name)
        except BaseException:
            self.close()
            raise
        if not self.store.tracks():
            self.store.set_fact("name", name)
            self.store.set_fact("origin", time.time() if wall else None)
        # The wall clock is read once, so a later change to it cannot fold the timeline.
        self.origin: float | None = self.store.fact("origin")
        now_s = max(self.end_s, time.time() - self.origin if self.origin else 0.0)
        self._zero = time.monotonic() - now_s

    @property
    def end_s(self) -> float:
        return max((track.until_s for track in self.store.tracks().values()), default=0.0)

    def clock(self) -> float:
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
        return start_s

    def expire(self) -> None:
        """Drops what is older than the retention time, and more while over the disk cap."""
        settings, end_s = self._models.settings, self.end_s
        expired_s = self.store.fact("expired_s", 0.0)
        if (cutoff_s := end_s - settings.retention_hours * 3600) > expired_s:
            self._drop_before(expired_s := cutoff_s)
        while catalog.disk_use(self.folder) > settings.retention_gb * 1e9 and end_s - expired_s > 2:
            self._drop_before(expired_s := expired_s + max(1, (end_s - expired_s) * EXPIRE_SHARE))

    def close(self) -> None:
        self.store.close()
        self._lock.release()

    def _drop_before(self, time_s: float) -> None:
        self.store.drop_before(time_s)
        Cache(self.folder, enabled=True).drop_before(time_s)
        paths = segments(self.folder)
        for path, following in zip(paths, paths[1:], strict=False):  # noqa: RUF007
            if float(following.stem) <= time_s:
                path.unlink()
