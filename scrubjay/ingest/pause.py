"""Lets a question, in any process, hold back the work on a stream that can wait."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

LONGEST_S = 30.0  # a marker older than this was left by a process that died


@contextmanager
def asking(folder: Path) -> Iterator[None]:
    marker = folder / f"asking-{os.getpid()}-{threading.get_ident()}"
    with suppress(OSError):
        marker.touch()
    try:
        yield
    finally:
        with suppress(OSError):
            marker.unlink()


def question_in_progress(folder: Path) -> bool:
    for marker in folder.glob("asking-*"):
        with suppress(FileNotFoundError):
            if time.time() - marker.stat().st_mtime < LONGEST_S:
                return True
            marker.unlink()
    return False
