"""Which model fills each role by default, sized to the machine."""

import ctypes
import os
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path


@dataclass(frozen=True)
class Profile:
    vision: str
    text: str
    image_embedding: str
    text_embedding: str
    relevance: str
    reader: str
    entailment: str
    speech: str
    ocr: str
    detection: str
    tracking: str
    frames: int  # for one question; irrelevant frames hurt a small model


CPU = Profile(
    vision="HuggingFaceTB/SmolVLM2-500M-Video-Instruct",
    text="google/flan-t5-large",
    image_embedding="google/siglip-base-patch16-224",
    text_embedding="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    relevance="cross-encoder/ms-marco-MiniLM-L6-v2",
    reader="deepset/roberta-base-squad2",
    entailment="MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    speech="openai/whisper-base",
    ocr="rapidocr",
    detection="google/owlvit-base-patch32",
    tracking="facebook/detr-resnet-50",
    frames=3,
)
GPU = replace(
    CPU,
    vision="Qwen/Qwen3-VL-4B-Instruct",
    text="Qwen/Qwen3-VL-4B-Instruct",
    image_embedding="google/siglip-so400m-patch14-384",
    speech="openai/whisper-large-v3-turbo",
    detection="IDEA-Research/grounding-dino-base",
    frames=8,
)
LARGE_GPU = replace(GPU, vision="Qwen/Qwen3-VL-8B-Instruct", text="Qwen/Qwen3-VL-8B-Instruct")

GPU_NEEDS_GB = 15  # weights of about 14 GB in half precision
LARGE_GPU_NEEDS_GB = 30  # about 23 GB

_WHISPERS = [
    f"openai/whisper-{size}"
    for size in ("tiny", "tiny.en", "base", "base.en", "small", "small.en", "medium", "medium.en")
] + [GPU.speech]  # from the least accurate


def hears_worse(model: str, other: str) -> bool:
    """Whether one speech model is known to be less accurate than another."""
    return {model, other} <= set(_WHISPERS) and _WHISPERS.index(model) < _WHISPERS.index(other)


def choose_profile(name: str, device: str) -> Profile:
    if name == "cpu" or (name == "auto" and device in ("cpu", "mps")):
        return CPU
    memory_gb = cuda_memory_gb(int(device.partition(":")[2] or 0))
    if memory_gb >= LARGE_GPU_NEEDS_GB:
        return LARGE_GPU
    return GPU if name == "gpu" or memory_gb >= GPU_NEEDS_GB else CPU


@cache
def cuda_memory_gb(ordinal: int) -> float:
    """Asks the driver, since importing torch would cost every command a second. 0 for no card."""
    torch = find_spec("torch")
    if not (torch and torch.origin and any(Path(torch.origin).parent.glob("lib/*torch_cuda*"))):
        return 0.0
    try:
        driver = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return 0.0
    card, size = ctypes.c_int(), ctypes.c_size_t()
    failed = (
        driver.cuInit(0)
        or driver.cuDeviceGet(ctypes.byref(card), ordinal)
        or driver.cuDeviceTotalMem_v2(ctypes.byref(size), card)
    )
    return 0.0 if failed else size.value / 1e9
