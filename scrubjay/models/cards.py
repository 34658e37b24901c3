"""What is known of the models that write text. A model that is not listed counts as capable."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Card(NamedTuple):
    capable: bool = True  # it can plan, follow a long prompt and be trusted to decline
    reply_tokens: int = 256  # the most that it is allowed for an answer from one prompt
    # Its budget when it leads.
    steps: int = 8  # rounds of calls, before the one in which it must answer
    frames: int = 64  # for one question in all
    context_tokens: int = 32_768  # unless its server has less
    image_tokens: int = 1100  # Ollama gives a Qwen model at least 1,024 for a picture


CAPABLE = Card()
SMALL = Card(False, reply_tokens=32, steps=2, frames=8, context_tokens=4096, image_tokens=100)
LOCAL_QWEN = Card(context_tokens=16_384, image_tokens=350)

_SMALL_NAMES = {
    *(f"HuggingFaceTB/SmolVLM{kind}-Instruct" for kind in ("", "-256M", "-500M", "2-2.2B")),
    *(f"HuggingFaceTB/SmolVLM2-{size}-Video-Instruct" for size in ("256M", "500M")),
    *(f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M", "1.7B")),
    *(f"google/flan-t5-{size}" for size in ("small", "base", "large", "xl", "xxl")),
    *(f"google-t5/t5-{size}" for size in ("small", "base", "large")),
}
_BY_NAME = {name.casefold(): SMALL for name in _SMALL_NAMES}
_LOCAL = {f"Qwen/Qwen3-VL-{size}-Instruct": LOCAL_QWEN for size in ("4B", "8B", "32B")}
_LOCAL["Qwen/Qwen3-VL-2B-Instruct"] = LOCAL_QWEN._replace(steps=4, context_tokens=8192)
_BY_ARCHITECTURE = {"smolvlm": SMALL, "t5": SMALL, "mt5": SMALL, "qwen3_vl": LOCAL_QWEN}


def card_of(name: str) -> Card:
    """By a name on the Hub or on a server, or for a folder, by the model type in its config."""
    if card := _BY_NAME.get(name.rpartition("#")[2].casefold()) or _LOCAL.get(name):
        return card
    with suppress(OSError, ValueError):
        config = json.loads((Path(name) / "config.json").read_bytes())
        return _BY_ARCHITECTURE.get(config.get("model_type"), CAPABLE)
    return CAPABLE
