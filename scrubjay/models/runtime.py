"""Running a torch model: the device, a precision that suits it, and a share of the cores."""

import hashlib
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
import transformers
from PIL.Image import Image

from scrubjay.errors import ModelError, OutOfMemory
from scrubjay.records import Floats

T = TypeVar("T")
_PACKING = threading.Lock()
_MPS = threading.RLock()  # used from two threads at once, it aborts the process

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


class PackedLinear(torch.nn.Module):
    """oneDNN lays a weight out afresh for every product. This does it once, on first use."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias
        self._packed: torch.Tensor | None = None

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        if self._packed is None:
            with _PACKING:
                if self._packed is None:
                    self._packed = torch.ops.mkldnn._reorder_linear_weight(self.weight, 256)
                    # Models read only its type from here on, and two copies would double their size.
                    self.weight = torch.nn.Parameter(self.weight.new_empty(0), requires_grad=False)
        return torch.ops.mkldnn._linear_pointwise(inputs, self._packed, self.bias, "none", [], "")


def _pack(module: torch.nn.Module) -> None:
    for parent in list(module.modules()):
        for name, child in parent.named_children():
            # Not subclasses: fused attention reads its projection's weight directly.
            if type(child) is torch.nn.Linear:
                setattr(parent, name, PackedLinear(child))


@dataclass(frozen=True)
class Runtime:
    device: torch.device
    threads: int
    cache: Path  # for converted models
    training: bool = False

    @classmethod
    def on(cls, name: str, threads: int, cache: Path) -> "Runtime":
        present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
        device = torch.device(next(k for k in present if present[k]) if name == "auto" else name)
        if not present[device.type]:
            raise ModelError(f"This torch cannot use the device {name}. Set device to 'auto'.")
        if device.type == "cuda":  # it plans afresh for each length, which halves a reply's speed
            torch.backends.cuda.enable_cudnn_sdp(False)
        return cls(device, threads, cache)

    @property
    def half(self) -> torch.dtype:
        """Half precision where the hardware has it; emulated, it is slower than single."""
        if self.device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
            return torch.bfloat16 if native else torch.float16
        if self.device.type == "mps":
            return torch.float16
        native = self.has("avx512_bf16") or self.has("amx_bf16")
        return torch.bfloat16 if native else torch.float32

    @property
    def wide_half(self) -> torch.dtype:
        """For models whose activations overflow float16."""
        return torch.float32 if self.half == torch.float16 else self.half

    def has(self, instructions: str) -> bool:
        return self.device.type == "cpu" and bool(torch.cpu.get_capabilities().get(instructions))

    def load(self, kind: Any, folder: Path, dtype: torch.dtype) -> Any:
        return self.place(read_model(kind, folder, dtype), dtype)

    def place(self, model: Any, dtype: torch.dtype) -> Any:
        with self._on_device():
            model = model.to(self.device).eval().requires_grad_(False)
        if self.device.type != "cpu" or self.training:
            return model
        if dtype == torch.bfloat16:
            _pack(model)
        elif self.has("avx2") and isinstance(model, transformers.GenerationMixin):
            # In single precision, it pays only where few rows come at a time, as in a reply.
            _pack(model.get_decoder())
            model.set_output_embeddings(PackedLinear(model.get_output_embeddings()))
        return model

    @contextmanager
    def running(self, threads: int | None = None) -> Iterator[None]:
        if torch.get_num_threads() != (threads := threads or self.threads):
            torch.set_num_threads(threads)
        with self._on_device(), torch.inference_mode():
            yield

    def aside(self, wait: Callable[[], T]) -> T:
        """From inside `running`, waits for something that may itself need the device."""
        if self.device.type != "mps":
            return wait()
        _MPS.release()
        try:
            return wait()
        finally:
            _MPS.acquire()

    @contextmanager
    def _on_device(self) -> Iterator[None]:
        try:
            with _MPS if self.device.type == "mps" else nullcontext():
                yield
        except torch.OutOfMemoryError:
            raise OutOfMemory from None

    def batch_size(self, item_bytes: int, on_cpu: int) -> int:
        """As many items as fit in a quarter of the card's free memory."""
        if self.device.type != "cuda":
            return on_cpu if self.device.type == "cpu" else max(on_cpu, 8)
        free, _ = torch.cuda.mem_get_info(self.device)
        return max(1, min(64, free // 4 // item_bytes))


def read_model(kind: Any, folder: Path, dtype: torch.dtype) -> Any:
    return kind.from_pretrained(folder, dtype=dtype, use_safetensors=True, trust_remote_code=False)


class Tokenizer:
    """A tokenizer that threads can share, and that never takes text for a control token."""

    def __init__(self, folder: Path) -> None:
        self.raw = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        self._lock = threading.Lock()

    def __call__(self, *texts: Any, control: bool = False, **options: Any) -> Any:
        with self._lock:
            return self.raw(*texts, split_special_tokens=not control, **options)

    def ids(self, text: str, *, control: bool = False) -> list[int]:
        return self(text, control=control, add_special_tokens=False)["input_ids"]

    def decode(self, ids: Any) -> str:
        with self._lock:
            return self.raw.decode(ids, skip_special_tokens=True).strip()


def in_batches(
    items: Sequence[T], size: int, run: Callable[[Sequence[T]], torch.Tensor]
) -> torch.Tensor:
    """Runs over all the items, halving the batch whenever the device runs out of memory."""
    results, done = [], 0
    while done < len(items):
        try:
            results.append(run(items[done : done + size]).float().cpu())
            done += size
        except torch.OutOfMemoryError:
            size = min(size, len(items) - done) // 2
            if size == 0:
                raise OutOfMemory from None
    return torch.cat(results)


def in_batches_by_length(
    texts: Sequence[str], size: int, run: Callable[[Sequence[str]], torch.Tensor]
) -> torch.Tensor:
    """Spares the short texts the long ones' padding. The results are in the texts' order."""
    order = sorted(range(len(texts)), key=lambda i: len(texts[i]))
    return in_batches([texts[i] for i in order], size, run)[torch.tensor(order).argsort()]


def image_key(image: Image) -> bytes:
    """Under which an image's encoding is remembered."""
    return hashlib.sha256(image.tobytes() + repr(image.size).encode()).digest()


def unit(vectors: torch.Tensor) -> Floats:
    return torch.nn.functional.normalize(vectors.float(), dim=-1).numpy()
