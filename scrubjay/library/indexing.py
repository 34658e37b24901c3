"""Bringing files' indexes up to date: one, or a batch that is useful early."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock

from scrubjay.addresses import shown
from scrubjay.errors import InputError, MediaError, StoreError
from scrubjay.index import catalog
from scrubjay.ingest.files import Indexed, Progress, index_file, quietly
from scrubjay.library.sources import local_file
from scrubjay.models.registry import Models
from scrubjay.settings import Settings
from scrubjay.toolbox import Tools, assemble, observers
from scrubjay.tooling.base import Tool

BIG_BATCH = 4  # videos, from which on all the speech comes before any picture
FIRST = ("speech",)
_BATCH_LOCK = "batch.lock"

BatchProgress = Callable[[str, float, float | None], None]  # a label, then as `Progress`


@dataclass
class Outcome:
    """What became of one video of a batch."""

    video: str
    indexed: Indexed | None = None
    error: str = ""


@dataclass
class Indexer:
    models: Models
    tools: Sequence[Tool]  # the observing ones

    @classmethod
    def under(cls, settings: Settings, extra: Tools = ()) -> Self:
        return cls(
            Models(settings), observers(assemble(settings, extra), captions=settings.captions)
        )

    def one(
        self,
        path: Path,
        progress: Progress = quietly,
        *,
        until_s: float = math.inf,
        only: Collection[str] | None = None,
    ) -> Indexed:
        return index_file(
            path, self.tools, self.models, until_s=until_s, only=only, progress=progress
        )

    def whole(self, path: Path, progress: Progress = quietly) -> Indexed:
        """As `one`, but a tool's failure is an error."""
        indexed = self.one(path, progress)
        if indexed.failures:
            causes = "; ".join(f"{tool}: {why}" for tool, why in indexed.failures.items())
            raise MediaError(f"Some tools failed on {path}. {causes}. The other tracks are saved.")
        return indexed

    def batch(self, videos: Sequence[str], progress: BatchProgress) -> Iterator[Outcome]:
        """Goes on past a bad video. A failure that every video would meet is raised."""
        home = self.models.settings.home
        heard: dict[str, list[str]] = {}

        def reporting(doing: str, number: int) -> Progress:
            name = Path(shown(videos[number])).name
            place = f" ({number + 1} of {len(videos)})" * (len(videos) > 1)
            return lambda done_s, total_s: progress(f"{doing} {name}{place}", done_s, total_s)

        for number, video in enumerate(videos if len(videos) >= BIG_BATCH else ()):
            with suppress(MediaError, InputError, StoreError):  # reported by the second pass
                report = reporting("Transcribing", number)
                heard[video] = self.one(local_file(video, home), report, only=FIRST).worked
        for number, video in enumerate(videos):
            try:
                indexed = self.whole(local_file(video, home), reporting("Indexing", number))
            except (MediaError, InputError, StoreError) as error:
                yield Outcome(shown(video), error=str(error))
            else:
                indexed.worked += heard.get(video, [])
                yield Outcome(shown(video), indexed)


def batch_is_running(home: Path) -> bool:
    return catalog.is_held(home / _BATCH_LOCK)


@contextmanager
def announced_batch(home: Path) -> Iterator[None]:
    """Tells questions on a folder to use what there is, and not to wait for the rest."""
    lock = FileLock(home / _BATCH_LOCK, thread_local=False)
    with suppress(OSError):  # another batch has said so already
        home.mkdir(parents=True, exist_ok=True, mode=0o700)
        lock.acquire(timeout=0.1)
    try:
        yield
    finally:
        lock.release()
