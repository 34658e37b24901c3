"""Holds indexing to the `threads` setting, which several models running at once would exceed."""

import os
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import gettempdir

from filelock import FileLock

_claiming = threading.Lock()
_claims: list[FileLock] = []  # held until the process ends


def confine(threads: int | None) -> None:
    """Keeps this thread, and any that it starts, on that many cores. Only Linux can."""
    if threads and sys.platform == "linux" and threads < len(os.sched_getaffinity(0)):
        with _claiming:  # or each track would claim cores of its own
            os.sched_setaffinity(0, _own_cores(threads))


@cache
def _own_cores(count: int) -> list[int]:
    """Cores that no other Scrubjay process has taken, as far as there are any."""
    usable, taken = sorted(os.sched_getaffinity(0)), list[int]()
    for core in usable:
        claim = FileLock(Path(gettempdir(), f"scrubjay-core-{core}.lock"), thread_local=False)
        if len(taken) < count:
            with suppress(OSError):  # its Timeout is one
                claim.acquire(timeout=0)
                _claims.append(claim)
                taken.append(core)
    return [*taken, *(core for core in usable if core not in taken)][:count]
