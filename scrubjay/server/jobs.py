"""Videos waiting to be indexed. One thread takes them in turn, so questions keep some cores.

Jobs are stored, and those that had not ended begin again when the server does.
"""

import json
import logging
import threading
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel, Field

from scrubjay.addresses import shown
from scrubjay.api.access import Access
from scrubjay.api.library import index_videos
from scrubjay.errors import ScrubjayError, StoreError
from scrubjay.index.database import Database
from scrubjay.library.indexing import Outcome

logger = logging.getLogger("scrubjay")

REMEMBERED = 50  # of those that are done; a failure stays until it is dismissed
_SCHEMA = "CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, scope TEXT, job TEXT)"


class Job(BaseModel):
    id: int = 0
    name: str
    state: Literal["waiting", "running", "done", "failed", "cancelled"] = "waiting"
    label: str = ""  # what it is doing now
    share: float = 0.0  # of that
    keys: list[str] = []  # of the videos that are ready
    errors: list[str] = []
    is_known: bool = False  # an upload of a video that was already here
    videos: list[str] = Field(default=[], exclude=True)

    @property
    def is_due(self) -> bool:
        return self.state in ("waiting", "running")


class _Stopped(BaseException):
    """Raised through indexing, which keeps what it has done."""


class Jobs:
    def __init__(self, access: Access) -> None:
        self._access, self._changed, self._is_closed = access, threading.Condition(), False
        with self._open() as stored:
            rows = stored.rows("SELECT id, job FROM jobs WHERE scope = ?", [access.scope])
        self._jobs = {number: Job(**json.loads(job) | {"id": number}) for number, job in rows}
        self._thread = threading.Thread(target=self._work, name="scrubjay-jobs", daemon=True)
        self._thread.start()

    def all(self) -> list[Job]:
        return list(self._jobs.values())

    def get(self, number: int) -> Job | None:
        return self._jobs.get(number)

    def add(self, job: Job) -> Job:
        """One that is the same as a job still to be done is that job."""
        with self._changed:
            if same := next((j for j in self.all() if j.is_due and j.videos == job.videos), None):
                return same
            for done in [other for other in self.all() if other.state == "done"][:-REMEMBERED]:
                self.remove(done)
            with self._open() as stored:
                row = [self._access.scope, _as_json(job)]
                [(job.id,)] = stored.rows("INSERT INTO jobs VALUES (NULL, ?, ?) RETURNING id", row)
            self._jobs[job.id] = job
            self._changed.notify()
        return job

    def set_state(self, job: Job, state: Literal["waiting", "cancelled"]) -> None:
        with self._changed:
            job.state, job.label, job.share, job.errors = state, "", 0.0, []
            self._save(job)
            self._changed.notify()

    def remove(self, job: Job) -> None:
        with self._changed, self._open() as stored:
            stored.rows("DELETE FROM jobs WHERE id = ?", [job.id])
            self._jobs.pop(job.id, None)

    def close(self) -> None:
        """The job in hand stops where it is, and stays due."""
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._thread.join(10)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._is_closed or any(j.is_due for j in self.all()))
                if self._is_closed:
                    return
                job = next(job for job in self.all() if job.is_due)
                job.state, job.keys, job.errors = "running", [], []
            with suppress(_Stopped, StoreError):  # on a full disk, its end is only not stored
                self._run(job)

    def _run(self, job: Job) -> None:
        def report(label: str, done_s: float, total_s: float | None) -> None:
            if job.state != "running" or self._is_closed:
                raise _Stopped
            job.label, job.share = label, min(done_s / total_s, 1.0) if total_s else 0.0

        def note(outcome: Outcome) -> None:
            job.keys += [outcome.indexed.key] if outcome.indexed else []
            job.errors += [outcome.error] if outcome.error else []

        try:
            videos = self._access.several(job.videos)  # a link may have changed since
            index_videos(videos, settings=self._access.settings, progress=report, on_done=note)
        except Exception as error:  # the next job must still run
            if not isinstance(error, ScrubjayError):
                logger.exception("Indexing %s failed", job.name)
            job.errors.append(str(error) or type(error).__name__)
        with self._changed:
            if job.state == "running":
                job.state = "failed" if job.errors else "done"
                self._save(job)

    def _save(self, job: Job) -> None:
        with self._open() as stored:
            stored.rows("UPDATE jobs SET job = ? WHERE id = ?", [_as_json(job), job.id])

    def _open(self) -> Database:
        return Database(self._access.settings.home / "jobs.sqlite", _SCHEMA, version=1)


def _as_json(job: Job) -> str:
    """An address may hold a secret, which is not stored."""
    return json.dumps(vars(job) | {"videos": [shown(video) for video in job.videos]})
