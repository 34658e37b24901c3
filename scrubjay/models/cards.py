"""What is known of the models that write text. A model that is not listed counts as capable."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Card(NamedTuple):
    capable: bool  # it can plan, follow a long prompt and be trusted to decline
    reply_tokens: int  # the most that it is allowed for an answer


CAPABLE, SMALL = Card(True, 256), Card(False, 32)

_SMALL_NAMES = {
    *(f"HuggingFaceTB/SmolVLM{kind}-Instruct" for kind in ("", "-256M", "-500M", "2-2.2B")),
    *(f"HuggingFaceTB/SmolVLM2-{size}-Video-Instruct" for size in ("256M", "500M")),
    *(f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M", "1.7B")),
    *(f"google/flan-t5-{size}" for size in ("small", "base", "large", "xl", "xxl")),
    *(f"google-t5/t5-{size}" for size in ("small", "base", "large")),
}
_BY_NAME = {name.casefold(): SMALL for name in _SMALL_NAMES}
_SMALL_ARCHITECTURES = {"smolvlm", "t5", "mt5"}


def card_of(name: str) -> Card:
    """By a name on the Hub or on a server, or for a folder, by the model type in its config."""
    if card := _BY_NAME.get(name.rpartition("#")[2].casefold()):
        return card
    with suppress(OSError, ValueError):
        config = json.loads((Path(name) / "config.json").read_bytes())
        return SMALL if config.get("model_type") in _SMALL_ARCHITECTURES else CAPABLE
    return CAPABLE
