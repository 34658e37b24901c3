"""Videos waiting to be indexed. One thread takes them in turn, so questions keep some cores."""

import logging
import threading
from itertools import count
from queue import SimpleQueue
from typing import Literal

from pydantic import BaseModel

from scrubjay.api.library import index_videos
from scrubjay.errors import ScrubjayError
from scrubjay.library.indexing import Outcome
from scrubjay.settings import Settings

logger = logging.getLogger("scrubjay")

REMEMBERED = 50


class Job(BaseModel):
    id: int
    name: str
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    label: str = ""  # what it is doing now
    share: float = 0.0  # of that
    keys: list[str] = []  # of the videos that are ready
    errors: list[str] = []


class Jobs:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._ids = settings, count(1)
        self._jobs: list[Job] = []
        self._queue: SimpleQueue[tuple[Job, list[str]]] = SimpleQueue()
        self._lock = threading.Lock()
        threading.Thread(target=self._work, name="scrubjay-jobs", daemon=True).start()

    def add(self, name: str, videos: list[str]) -> Job:
        with self._lock:
            ended = [job.id for job in self._jobs if job.state in ("done", "failed")][:-REMEMBERED]
            job = Job(id=next(self._ids), name=name)
            self._jobs = [*(other for other in self._jobs if other.id not in ended), job]
        self._queue.put((job, videos))
        return job

    def all(self) -> list[Job]:
        return self._jobs

    def _work(self) -> None:
        while True:
            self._run(*self._queue.get())

    def _run(self, job: Job, videos: list[str]) -> None:
        def report(label: str, done_s: float, total_s: float | None) -> None:
            job.label, job.share = label, min(done_s / total_s, 1.0) if total_s else 0.0

        def note(outcome: Outcome) -> None:
            job.keys += [outcome.indexed.key] if outcome.indexed else []
            job.errors += [outcome.error] if outcome.error else []

        job.state = "running"
        try:
            index_videos(videos, settings=self._settings, progress=report, on_done=note)
        except Exception as error:  # the next job must still run
            if not isinstance(error, ScrubjayError):
                logger.exception("Indexing %s failed", job.name)
            job.errors.append(str(error) or type(error).__name__)
        job.state = "failed" if job.errors else "done"
