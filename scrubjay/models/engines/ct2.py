"""Starting a CTranslate2 model on the card, or on the processor where it cannot run there."""

import logging
from collections.abc import Callable
from typing import TypeVar

import ctranslate2

from scrubjay.models.cuda import load_cublas_12

logger = logging.getLogger("scrubjay")

T = TypeVar("T")


def started(name: str, device: str, load: Callable[[str], T], run: Callable[[T], object]) -> T:
    """`load` gets "cuda" or "cpu". A library that is missing shows only when the model is `run`."""
    if device.startswith(("auto", "cuda")) and ctranslate2.get_cuda_device_count() > 0:
        load_cublas_12()
        try:
            run(model := load("cuda"))
        except (RuntimeError, ValueError) as error:
            logger.warning("%s runs on the processor, as it cannot on the GPU: %s", name, error)
        else:
            return model
    return load("cpu")
