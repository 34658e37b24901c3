"""An image tower in 8-bit ONNX: twice as fast as bfloat16 with VNNI, and thrice float32 without."""

import logging
import warnings
from pathlib import Path

import torch
import transformers

from scrubjay.models.conversion import converted
from scrubjay.models.onnx import open_session
from scrubjay.models.runtime import read_model
from scrubjay.records import Floats


class _Tower(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.model.get_image_features(pixel_values=pixels).pooler_output  # type: ignore[operator]


class QuantizedTower:
    def __init__(self, folder: Path, cache: Path, threads: int, *, has_vnni: bool) -> None:
        bits = 8 if has_vnni else 7  # without VNNI, sums of products with 8-bit weights saturate
        path = converted(folder, cache, f"image-int{bits}", lambda to: _export(folder, to, bits))
        self._session = open_session(path / "model.onnx", threads)

    def __call__(self, pixels: Floats) -> Floats:
        """One image, since its activations set their own scale."""
        return self._session.run(None, {"pixels": pixels})[0]


def _export(folder: Path, draft: Path, bits: int) -> None:
    from onnxruntime.quantization import quantize_dynamic

    model = read_model(transformers.AutoModel, folder, torch.float32)
    side = model.config.vision_config.image_size
    draft.mkdir()
    exact = draft / "float.onnx"
    root, quiet = logging.getLogger(), logging.NullHandler()
    root.addHandler(quiet)  # or the quantizer's advice would set up the root logger
    with warnings.catch_warnings(action="ignore"):
        example = (torch.zeros(1, 3, side, side),)
        torch.onnx.export(
            _Tower(model).eval(),
            example,
            exact,
            input_names=["pixels"],
            opset_version=20,
            dynamo=False,
        )
        del model
        quantize_dynamic(exact, draft / "model.onnx", ["MatMul"], True, reduce_range=bits == 7)
    root.removeHandler(quiet)
    exact.unlink()
