"""Reading what a chat model wrote."""

import re
from collections.abc import Sequence

THINKING_TOKENS = 8192  # added to the limit of a model that thinks first

# A template may open the block itself, so that the reply has only its end.
_THOUGHT = re.compile(r"(?s)^.*(?:</think(?:ing)?>|\[/THINK\])")
_OPENINGS = ("<think>", "<thinking>", "[THINK]")


def without_thinking(text: str) -> str:
    """Empty while the thinking has not ended."""
    rest = _THOUGHT.sub("", text).strip()
    return "" if any(tag.startswith(rest[: len(tag)]) for tag in _OPENINGS) else rest


def label_in(reply: str, labels: Sequence[str]) -> int | None:
    """The one label that a reply gives."""
    is_letter = len(labels[0]) == 1
    label = f"({'|'.join(map(re.escape, labels))})" if is_letter else f"((?i:{'|'.join(labels)}))"
    # "A" and "I" are also words, so they count only where they stand as a label does.
    alone = r"(?=\s*(?:[.):,*\[\n]|$))" if is_letter else r"\b"
    patterns = (
        rf"^\W*{label}{alone}",
        rf"(?i:answer|option|choice)(?: is)?\W+{label}{alone}",
        rf"(?<![\w'’])(?![AI] [a-z]){label}(?![\w'’])",
    )
    for pattern in patterns:
        if len(named := {found.casefold() for found in re.findall(pattern, reply)}) == 1:
            return [label.casefold() for label in labels].index(named.pop())
    return None
