"""Delivering alerts, off the threads that ingest."""

import logging
import threading
import urllib.request
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from queue import SimpleQueue

from pydantic import BaseModel

from scrubjay.errors import InputError

logger = logging.getLogger("scrubjay")

WEBHOOK_TIMEOUT_S = 5.0
WEBHOOK_WAITS_S = (0.0, 1.0, 4.0)
CLOSING_PATIENCE_S = 3.0  # how long stopping waits for the webhook to take one more alert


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
        # A thread each, so that a slow webhook does not delay the callback.
        self._webhook = _Webhook(webhook) if webhook else None
        self._callback, self._calls = callback, ThreadPoolExecutor(1)

    def send(self, alert: Alert) -> None:
        if self._callback:
            self._calls.submit(_deliver, self._callback, alert)
        if self._webhook:
            self._webhook.send(alert)

    def close(self) -> None:
        self._calls.shutdown()
        if self._webhook:
            self._webhook.close()


class _Webhook:
    """Posts from a daemon thread, which a receiver that hangs cannot keep from exiting."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._queue = SimpleQueue[Alert | None]()
        self._thread = threading.Thread(target=self._run, name="scrubjay-webhook", daemon=True)
        self._closing, self._abandoned = threading.Event(), False
        self._sending = threading.Lock()
        self._sent = self._taken = self._refused = 0

    def send(self, alert: Alert) -> None:
        with self._sending:  # each alert's tool has its own thread
            if not self._sent:
                self._thread.start()
            self._sent += 1
        self._queue.put(alert)

    def close(self) -> None:
        self._closing.set()
        self._queue.put(None)
        taken = -1
        while self._thread.is_alive() and self._taken > taken:
            taken = self._taken
            self._thread.join(CLOSING_PATIENCE_S)
        self._abandoned = True
        if left := self._sent - self._taken - self._refused:
            logger.warning(
                "The webhook did not answer, so %d of the alerts did not reach it.", left
            )

    def _run(self) -> None:
        while (alert := self._queue.get()) and not self._abandoned:
            self._post(alert)

    def _post(self, alert: Alert) -> None:
        for wait_s in WEBHOOK_WAITS_S:
            self._closing.wait(wait_s)
            try:
                request = urllib.request.Request(
                    self._address,
                    alert.model_dump_json().encode(),
                    {"Content-Type": "application/json"},
                )
                urllib.request.urlopen(request, timeout=WEBHOOK_TIMEOUT_S).close()
                self._taken += 1
                return
            except (OSError, HTTPException, ValueError) as error:
                cause = getattr(error, "reason", type(error).__name__)  # never the address
            if self._abandoned:
                return
        self._refused += 1
        logger.warning("The webhook did not take the alert for %r: %s", alert.condition, cause)


def _deliver(receiver: Callable[[Alert], None], alert: Alert) -> None:
    try:
        receiver(alert)
    except Exception:  # the user's callback must not stop later alerts
        logger.exception("The alert callback failed")
