"""Models converted once to a faster form, and kept apart from the indexes."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock


def converted(source: Path, cache: Path, kind: str, convert: Callable[[Path], object]) -> Path:
    """The folder that `convert` fills. One that was cut short is never taken for a whole one."""
    weights = sorted(source.glob("model*.safetensors"))
    if not weights:
        raise OSError("it has no safetensors weights")
    identity = [
        (str(path.resolve()), path.stat().st_size, path.stat().st_mtime) for path in weights
    ]
    target = cache / kind / hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if not target.exists():
                draft = target.with_suffix(".partial")
                shutil.rmtree(draft, ignore_errors=True)
                convert(draft)
                draft.rename(target)
    return target
