"""The speech role on openai-whisper, with weights from the Hub and not from its pickles."""

import json
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from scrubjay.errors import InputError
from scrubjay.extras import require
from scrubjay.models.engines.voice import find_voice, packed, unpacked
from scrubjay.models.runtime import Runtime
from scrubjay.records import Sound, Span, Word

_RENAMED = {
    r"^model\.": "", r"\.layers\.": ".blocks.", r"\.fc1": ".mlp.0", r"\.fc2": ".mlp.2",
    "final_layer_norm": "mlp_ln", "self_attn": "attn", "encoder_attn": "cross_attn",
    "attn_layer_norm": "attn_ln", "q_proj": "query", "k_proj": "key", "v_proj": "value",
    "out_proj": "out", r"embed_positions\.weight": "positional_embedding",
    "embed_tokens": "token_embedding", r"encoder\.layer_norm": "encoder.ln_post",
    r"decoder\.layer_norm": "decoder.ln",
}  # fmt: skip


class OpenAiWhisper:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self._whisper, self._runtime = require("whisper", "openai-whisper"), runtime
        self._lock = threading.Lock()  # it decodes through hooks on the model
        config = json.loads((folder / "config.json").read_bytes())
        sizes = self._whisper.ModelDimensions(
            config["num_mel_bins"], config["max_source_positions"], config["d_model"],
            config["encoder_attention_heads"], config["encoder_layers"], config["vocab_size"],
            config["max_target_positions"], config["d_model"], config["decoder_attention_heads"],
            config["decoder_layers"],
        )  # fmt: skip
        weights = {
            _renamed(name): weight
            for shard in folder.glob("model*.safetensors")
            for name, weight in load_file(shard).items()
            if not name.startswith("proj_out")  # the embedding again
        }
        model = self._whisper.Whisper(sizes)
        model.load_state_dict(weights)
        generation = folder / "generation_config.json"
        if heads := generation.exists() and json.loads(generation.read_bytes()).get(
            "alignment_heads"
        ):
            aligning = torch.zeros(sizes.n_text_layer, sizes.n_text_head, dtype=torch.bool)
            aligning[tuple(zip(*heads, strict=True))] = True
            model.alignment_heads = aligning.to_sparse()
        self._model = model.to("cpu" if runtime.device.type == "mps" else runtime.device).eval()

    def find_voice(self, sound: Sound, longest_s: float) -> list[Span]:
        return find_voice(sound, longest_s)

    def transcribe(
        self, sound: Sound, windows: Sequence[Sequence[Span]], language: str | None, hints: str
    ) -> list[tuple[str, list[Word]]]:
        if language and language not in self._whisper.tokenizer.LANGUAGES:
            raise InputError(
                f"The speech model has no language {language!r}. Use a code such as 'en'."
            )
        runs = []
        for window in windows:
            with self._lock, self._runtime.running():
                heard: Any = self._model.transcribe(
                    packed(sound, window), language=language, initial_prompt=hints or None,
                    word_timestamps=True, condition_on_previous_text=False, temperature=0.0,
                    fp16=self._model.device.type == "cuda",
                )  # fmt: skip
            words = [
                Word(float(word["start"]), float(word["end"]), word["word"])
                for segment in heard["segments"]
                for word in segment["words"]
            ]
            runs += [(heard["language"], unpacked(words, window))] if words else []
        return runs


def _renamed(name: str) -> str:
    for pattern, replacement in _RENAMED.items():
        name = re.sub(pattern, replacement, name)
    return name
