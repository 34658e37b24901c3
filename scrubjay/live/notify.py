"""Delivering alerts, off the threads that ingest."""

import logging
import time
import urllib.request
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException

from pydantic import BaseModel

from scrubjay.errors import InputError

logger = logging.getLogger("scrubjay")

WEBHOOK_TIMEOUT_S = 5.0
WEBHOOK_WAITS_S = (0.0, 1.0, 4.0)


class Alert(BaseModel):
    condition: str
    video: str  # the stream's name
    time_s: float
    clock: str  # the time of day, or the position in a replayed file
    track: str  # frames, speech or text
    text: str  # the words that matched
    frame_uri: str | None


class Notifier:
    def __init__(self, callback: Callable[[Alert], None] | None, webhook: str | None) -> None:
        if webhook and not webhook.lower().startswith(("http://", "https://")):
            raise InputError("A webhook's address must start with http:// or https://.")
        self._webhook = webhook
        # A thread each, so that a slow webhook does not delay the callback.
        receivers = [r for r in (callback, self._post if webhook else None) if r]
        self._queues = [(receiver, ThreadPoolExecutor(1)) for receiver in receivers]

    def send(self, alert: Alert) -> None:
        for receiver, queue in self._queues:
            queue.submit(_deliver, receiver, alert)

    def close(self) -> None:
        for _, queue in self._queues:
            queue.shutdown()

    def _post(self, alert: Alert) -> None:
        for wait_s in WEBHOOK_WAITS_S:
            time.sleep(wait_s)
            try:
                request = urllib.request.Request(
                    self._webhook or "",
                    alert.model_dump_json().encode(),
                    {"Content-Type": "application/json"},
                )
                urllib.request.urlopen(request, timeout=WEBHOOK_TIMEOUT_S).close()
                return
            except (OSError, HTTPException, ValueError) as error:
                cause = getattr(error, "reason", type(error).__name__)  # never the address
        logger.warning("The webhook did not take the alert for %r: %s", alert.condition, cause)


def _deliver(receiver: Callable[[Alert], None], alert: Alert) -> None:
    try:
        receiver(alert)
    except Exception:  # the user's callback must not stop later alerts
        logger.exception("The alert callback failed")
