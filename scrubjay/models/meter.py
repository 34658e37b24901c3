"""What the models that write have spent, and have to report, during some piece of work."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from scrubjay.evidence import Usage

logger = logging.getLogger("scrubjay")


@dataclass
class Meter:
    usage: Usage = field(default_factory=Usage)
    notes: list[str] = field(default_factory=list)


_running: ContextVar[Meter | None] = ContextVar("meter", default=None)


@contextmanager
def metered() -> Iterator[Meter]:
    token = _running.set(meter := Meter())
    try:
        yield meter
    finally:
        _running.reset(token)


def reading() -> Meter:
    return _running.get() or Meter()


def spend(input_tokens: int, output_tokens: int) -> None:
    """Counts one call."""
    reading().usage += Usage(calls=1, input_tokens=input_tokens, output_tokens=output_tokens)


def note(text: str) -> None:
    """For the answer that is being worked on, or else for the log."""
    if meter := _running.get():
        meter.notes.append(text)
    else:
        logger.warning("%s", text)
