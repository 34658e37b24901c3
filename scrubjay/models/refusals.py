"""What a model server's error says that it cannot do. One that says nothing teaches nothing."""

import re
from typing import Literal

Option = Literal["logprobs", "temperature", "max_tokens", "response_format", "tools"]

_REFUSES = re.compile(
    r"(?i)not (?:be )?(?:support|allow|enabl|permit|implement|available)|n't support|unsupported"
    r"|only support|unknown (?:param|variant|field)|unrecognized|requires --|no endpoints found"
)
_NAMES: dict[Option, str] = {
    "logprobs": r"logprob|log.probabilit",
    "temperature": r"temperature",
    "max_tokens": r"\bmax_tokens",
    "response_format": r"response_format|json_schema|structured output",
    "tools": r"\btools?\b|tool.choice|function.call",
}
_OF_IMAGES = re.compile(r"(?i)image[ _](?:input|url)|\bimages\b|multi-?modal|\bvision\b")
_BAD_IMAGE = re.compile(r"(?i)image (?:format|type|size)|unsupported image\b(?![ _])|decod")
_TEXT_ONLY = re.compile(r"(?i)not a multi-?modal|missing data required for image")
_IMAGE_COUNT = re.compile(
    r"(?i)(?:at most|up to|only supports?|maximum of|more than) (\d+|one|a single) image"
    r"|too many images|multiple images"
)
_CONTEXT = re.compile(
    r"(?i)(?:maximum context length is|context length of only|maximum model length of"
    r"|available context size \(|n_ctx\W+|tokens > )\s*(\d{3,})"
)


def refused_option(message: str, used: set[Option]) -> Option | None:
    named = (name for name in _NAMES if name in used and re.search(_NAMES[name], message, re.I))
    return next(named, None) if _REFUSES.search(message) else None


def image_limit(message: str) -> int | None:
    """How many pictures one prompt may have."""
    if count := _IMAGE_COUNT.search(message):
        return int(count[1]) if (count[1] or "").isdecimal() else 1
    refuses = _REFUSES.search(message) and _OF_IMAGES.search(message)
    return 0 if _TEXT_ONLY.search(message) or (refuses and not _BAD_IMAGE.search(message)) else None


def context_limit(message: str) -> int | None:
    found = _CONTEXT.search(message)
    return int(found[1]) if found else None
