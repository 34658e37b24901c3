"""A tuning of the C allocator for the command. A library leaves its host's process alone."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_MAX, _ARENA_MAX = -1, -4, -8  # from glibc's malloc.h
KEEP_BYTES = 400_000_000


def reuse_freed_memory() -> None:
    """glibc maps each large buffer afresh, and the page faults take a third of Whisper's encoder."""
    if platform.system() == "Linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        for option, value in ((_ARENA_MAX, 1), (_MMAP_MAX, 0), (_TRIM_THRESHOLD, KEEP_BYTES)):
            libc.mallopt(option, value)
