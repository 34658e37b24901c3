"""Decoding in buffers that never move, so that a card replays each step as one CUDA graph.

Stepping eagerly, the card mostly waits for Python to launch some thousand small kernels.
"""

import threading
from typing import Any

import torch
from transformers.cache_utils import StaticCache

STATIC_LENGTH = (
    6144  # tokens; attention reads all of it at each step, and a longer prompt goes without
)
WARM_UP_STEPS = 3


class StaticSteps:
    """It serves one reply at a time: hold `lock` from `begin` to the last step."""

    def __init__(self, model: Any, device: torch.device) -> None:
        self.lock = threading.Lock()
        self._model, self._device = model, device
        self._cache: Any = None
        self._graph: Any = None

    def begin(self, prefilled: Any, position: int) -> "StaticSteps":
        """Carries on from a prompt's cache."""
        if self._cache is None:
            self._cache = StaticCache(config=self._model.config, max_cache_len=STATIC_LENGTH)
            self._token, self._position = torch.zeros(
                2, 1, 1, dtype=torch.long, device=self._device
            )
            self._places = torch.arange(STATIC_LENGTH, device=self._device)
        if self._graph is None and self._device.type == "cuda":
            self._load(prefilled, position)
            self._capture()
        self._load(prefilled, position)
        return self

    def step(self, token: int) -> torch.Tensor:
        self._token.fill_(token)
        if self._graph is None:
            return self._forward()
        self._graph.replay()
        return self._logits

    def _load(self, prefilled: Any, position: int) -> None:
        for layer, source in zip(self._cache.layers, prefilled.layers, strict=True):
            layer.cumulative_length.zero_()
            layer.update(source.keys, source.values)
        self._position.fill_(position)

    def _forward(self) -> torch.Tensor:
        """Nothing here may read a tensor's value from Python, or the graph would freeze it."""
        mask = (self._places <= self._cache.layers[0].cumulative_length)[None, None, None]
        output = self._model(
            self._token, position_ids=self._position, attention_mask=mask, cache=self._cache,
            use_cache=True, logits_to_keep=1,
        )  # fmt: skip
        self._position.add_(1)
        return output.logits[0].float()

    def _capture(self) -> None:
        with torch.cuda.device(self._device):
            (stream := torch.cuda.Stream()).wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):
                for _ in range(WARM_UP_STEPS):
                    self._forward()
            torch.cuda.current_stream().wait_stream(stream)
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, capture_error_mode="thread_local"):
                self._logits = self._forward()
        self._graph = graph
