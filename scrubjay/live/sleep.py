"""Noticing that the computer has slept, during which the monotonic clock stands still."""

import time

MIN_SLEEP_S = 2.0


class SleepDetector:
    """A wall clock that is set forward looks the same, and needs the same gap."""

    def __init__(self) -> None:
        self._lead_s = time.time() - time.monotonic()

    def has_slept(self) -> bool:
        """Since the last call."""
        before_s, self._lead_s = self._lead_s, time.time() - time.monotonic()
        return self._lead_s - before_s > MIN_SLEEP_S
