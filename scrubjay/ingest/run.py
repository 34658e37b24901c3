"""What the threads of one ingest share: the watermarks, and the decoder's output."""

import math
import threading
import time
from bisect import bisect_left
from collections import defaultdict, deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scrubjay.index.store import Store
from scrubjay.models.registry import Models

# How far the decoder may run ahead of its readers: 2 s of pictures and 6 min of sound.
CAPACITY = {"picture": 8, "sound": 720}


class Halt(BaseException):
    """Raised inside a tool that asks for input after the run has ended."""


@dataclass
class Run:
    store: Store
    models: Models
    path: Path | None  # None for a stream
    paced: bool = False  # input comes at its own pace, so late work is skipped
    until_s: float = math.inf  # each track stops once it is past this

    changed: threading.Condition = field(default_factory=threading.Condition)
    marks: dict[str, float] = field(default_factory=dict)  # each track's watermark
    running: set[str] = field(default_factory=set)  # the tracks being written
    whole: set[str] = field(default_factory=set)  # tracks, and "source", that reached the end
    inboxes: dict[str, deque[Any]] = field(default_factory=dict)
    newest_s: float = 0.0  # how far the source has got
    arrivals: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=1024))
    stopping: bool = False
    skipped_s: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    failures: dict[str, BaseException] = field(default_factory=dict)
    elapsed_s: dict[str, float] = field(default_factory=dict)  # until each stage ended

    def waited_s(self, time_s: float) -> float:
        """How long input has been here. Playlists arrive in bursts, so it can be less than its lag."""
        with self.changed:
            i = bisect_left(self.arrivals, (time_s, 0.0))
            if i == len(self.arrivals):
                return 0.0
            return min(self.newest_s - time_s, time.monotonic() - self.arrivals[i][1])

    def stop(self) -> None:
        with self.changed:
            self.stopping = True
            self.changed.notify_all()
