"""DETR, which finds everyday things several times faster than an open-vocabulary detector."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL.Image import Image
from torch.nn.utils.fusion import fuse_conv_bn_weights

from scrubjay.errors import ModelError
from scrubjay.models.runtime import Runtime
from scrubjay.records import Box

PIXELS = 480 * 270  # which a picture is scaled to, whatever its shape
CUT = 0.3  # the least probability of a box
MEAN, SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's

# The published weights name their ResNet's layers as timm does. transformers has the same
# network under other names, and with it neither timm nor torchvision need be installed.
_RESNET = r"backbone\.conv_encoder\.model\."
_RENAMED = {
    rf"{_RESNET}conv1\.": "backbone.model.embedder.embedder.convolution.",
    rf"{_RESNET}bn1\.": "backbone.model.embedder.embedder.normalization.",
} | {
    rf"{_RESNET}layer{stage + 1}\.(\d+)\.{old}\.": (
        rf"backbone.model.encoder.stages.{stage}.layers.\1.{new}."
    )
    for stage in range(4)
    for old, new in {
        **{f"conv{i + 1}": f"layer.{i}.convolution" for i in range(3)},
        **{f"bn{i + 1}": f"layer.{i}.normalization" for i in range(3)},
        r"downsample\.0": "shortcut.convolution",
        r"downsample\.1": "shortcut.normalization",
    }.items()
}


class Detr:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        config = transformers.DetrConfig.from_pretrained(folder)
        config.backbone_config = transformers.ResNetConfig(out_features=["stage4"])
        model, report = transformers.DetrForObjectDetection.from_pretrained(
            folder, config=config, key_mapping=_RENAMED, use_safetensors=True,
            output_loading_info=True,
        )  # fmt: skip
        if report["missing_keys"] or any("conv" in name for name in report["unexpected_keys"]):
            raise ModelError(f"The tracking role runs DETR on ResNet-50, which {folder} is not.")
        _fold_normalization(model)
        model = model.to(runtime.half, memory_format=torch.channels_last)
        self._runtime, self._model = runtime, runtime.place(model, runtime.half)

    def find(self, image: Image) -> list[Box]:
        scale = (PIXELS / (image.width * image.height)) ** 0.5
        size = max(32, round(image.width * scale)), max(32, round(image.height * scale))
        pixels = torch.from_numpy((np.asarray(image.resize(size)) / 255 - MEAN) / SPREAD)
        pixels = pixels[None].permute(0, 3, 1, 2).to(self._runtime.half)
        with self._runtime.running():
            output = self._model(pixel_values=pixels.to(self._runtime.device))
            logits, boxes = output.logits[0].float().cpu(), output.pred_boxes[0].float().cpu()
        scores, labels = logits.softmax(-1)[:, :-1].max(-1)
        centres, sizes = boxes.split(2, dim=-1)
        corners = torch.cat([centres - sizes / 2, centres + sizes / 2], dim=-1).clamp(0, 1)
        names = self._model.config.id2label
        return [
            Box._make([names[label], *(round(edge, 4) for edge in edges), round(score, 3)])
            for score, label, edges in zip(
                scores.tolist(), labels.tolist(), corners.tolist(), strict=True
            )
            if score > CUT
        ]


def _fold_normalization(model: Any) -> None:
    """Into each convolution's weights, which spares a pass over its output."""
    for layer in [layer for layer in model.modules() if hasattr(layer, "normalization")]:
        conv, norm = layer.convolution, layer.normalization
        conv.weight, conv.bias = fuse_conv_bn_weights(
            conv.weight, None, norm.running_mean, norm.running_var, 1e-5, norm.weight, norm.bias
        )
        layer.normalization = torch.nn.Identity()
