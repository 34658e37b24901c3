"""Optional dependencies, imported at first use."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from scrubjay.errors import ScrubjayError


def require(module: str, extra: str) -> Any:
    if find_spec(module) is None:
        raise ScrubjayError(
            f"This needs {module}, which is not installed. "
            f'In a clone of Scrubjay, run: pip install ".[{extra}]"'
        )
    return import_module(module)
