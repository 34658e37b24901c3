"""A worker's own disk, where one video's index is built before it is published."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock

from scrubjay.index import catalog
from scrubjay.index.store import Store
from scrubjay.scale.archive import Archive
from scrubjay.settings import Settings

_PREFIX, _LOCK = "scrubjay-work-", "in-use.lock"
STARTING_S = 2.0  # a folder this new may not be locked yet


@contextmanager
def scratch_home(settings: Settings) -> Iterator[Settings]:
    """The settings, with a home that is removed afterwards. What killed workers left goes too."""
    for lock in Path(gettempdir()).glob(f"{_PREFIX}*/{_LOCK}"):
        with suppress(OSError):
            if time.time() - lock.stat().st_mtime > STARTING_S and not catalog.is_held(lock):
                shutil.rmtree(lock.parent)
    with TemporaryDirectory(prefix=_PREFIX) as home, FileLock(Path(home, _LOCK)):
        yield settings.model_copy(update={"home": Path(home), "chroma_url": None})


def publish(key: str, video: str, settings: Settings) -> Path:
    """Under the name that every machine knows the video by, not the worker's copy's."""
    path = catalog.index_path(settings.home, key)
    with Store(path) as store:
        store.set_fact("path", video)
    if settings.archive:
        Archive(settings.archive).publish(path)
    return path
