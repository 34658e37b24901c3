"""What an NVIDIA card can do for us, asked of its driver: importing torch takes a second or two."""

import ctypes
import os
import runpy
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

_MAJOR, _MINOR = 75, 76  # the driver's numbers for the parts of a compute capability
OLDEST = {12: (7, 0), 13: (7, 5)}  # the capability that torch's builds need, by their CUDA


class Gpu(NamedTuple):
    total_gb: float
    capability: tuple[int, int]
    driver_cuda: int  # the newest major version that the driver runs


@cache
def usable_gb(ordinal: int) -> float:
    """The card's whole memory, or 0 if there is none that this torch can use."""
    built = torch_cuda()
    gpu = find_gpu(ordinal) if built else None
    if not gpu or gpu.driver_cuda < built or gpu.capability < OLDEST.get(built, (7, 5)):
        return 0.0
    return gpu.total_gb


@cache
def free_gb(ordinal: int) -> float:
    """As it was before this process had loaded anything, if it is first asked before then."""
    import torch

    return (torch.cuda.mem_get_info(ordinal)[0] + torch.cuda.memory_reserved(ordinal)) / 1e9


def torch_cuda() -> int:
    """The major version of CUDA that torch was built for, or 0."""
    spec = find_spec("torch")
    version = (
        spec and spec.origin and runpy.run_path(str(Path(spec.origin).with_name("version.py")))
    )
    return int(((version or {}).get("cuda") or "0").partition(".")[0])


def find_gpu(ordinal: int) -> Gpu | None:
    try:
        driver: Any = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return None
    card, major, minor, version = (ctypes.c_int() for _ in range(4))
    size, at = ctypes.c_size_t(), ctypes.byref
    failed = (
        driver.cuInit(0)
        or driver.cuDriverGetVersion(at(version))
        or driver.cuDeviceGet(at(card), ordinal)
        or driver.cuDeviceTotalMem_v2(at(size), card)
        or driver.cuDeviceGetAttribute(at(major), _MAJOR, card)
        or driver.cuDeviceGetAttribute(at(minor), _MINOR, card)
    )
    return (
        None if failed else Gpu(size.value / 1e9, (major.value, minor.value), version.value // 1000)
    )


def load_cublas_12() -> None:
    """CTranslate2 opens it by name, which finds the copy from its wheel only once that is loaded."""
    with suppress(ImportError, OSError):
        spec = find_spec("nvidia.cublas")
        for folder in (spec and spec.submodule_search_locations) or ():
            for name in ("libcublasLt.so.12", "libcublas.so.12"):
                ctypes.CDLL(str(Path(folder, "lib", name)))


def ordinal_of(device: str) -> int:
    return int(device.partition(":")[2] or 0)
