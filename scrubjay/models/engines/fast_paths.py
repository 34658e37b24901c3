"""A fast path gives what the plain one does, or gives way to it."""

import logging
from collections.abc import Callable
from typing import TypeVar

import torch

logger = logging.getLogger("scrubjay")

T = TypeVar("T")


class FastPath:
    def __init__(self, name: str, *, is_on: bool) -> None:
        self._name, self.is_on = name, is_on

    def run(self, fast: Callable[[], T], plain: Callable[[], T]) -> T:
        """One that fails is not tried again. Memory may be free again, so it is not held to that."""
        if self.is_on:
            try:
                return fast()
            except torch.OutOfMemoryError:
                pass
            except Exception as error:  # a device or a model may lack anything
                self.is_on = False
                logger.warning("%s cannot start, so a slower way is used: %s", self._name, error)
        return plain()
