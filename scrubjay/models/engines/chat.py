"""Any LangChain chat model, in the text or vision role."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from PIL import Image, ImageOps
from pydantic import BaseModel, SecretStr

from scrubjay.contact_sheet import data_uri
from scrubjay.errors import ModelError
from scrubjay.models.roles import Prompt
from scrubjay.records import Floats
from scrubjay.tracing import traced_if

Schema = TypeVar("Schema", bound=BaseModel)
T = TypeVar("T")

ALTERNATIVES = 20  # the most log-probabilities that OpenAI's interface gives
TILE = (640, 400)
REFUSED = (400, 413, 422, 500, 501)  # how servers say that they cannot take a request's form
_PRIVATE: RunnableConfig = {"tags": ["nostream"]}  # votes and plans are not part of the answer


class Chat:
    """Learns what its server cannot do from the first refusal, and does without from then on."""

    def __init__(
        self, model: BaseChatModel, name: str, *, limits_length: bool = False, tracing: bool = False
    ) -> None:
        self._model, self._name, self._tracing = model, name, tracing
        self._lacks: set[str] = set() if limits_length else {"max_tokens"}
        if "logprobs" not in type(model).model_fields:
            self._lacks.add("logprobs")

    def generate(self, prompt: Prompt, max_tokens: int) -> str:
        return str(self._invoke(prompt, max_tokens, logprobs=False).text).strip()

    def stream(self, prompt: Prompt, max_tokens: int, hear: Callable[[str], bool]) -> str:
        def listen(messages: list[HumanMessage], options: dict[str, Any]) -> str:
            text = ""
            for chunk in self._model.stream(messages, _PRIVATE, **options):
                if not hear((text := text + chunk.text).lstrip()):
                    break
            return text.strip()

        return self._call(listen, prompt, max_tokens)

    def choose(self, prompt: Prompt, endings: Sequence[str], labels: Sequence[str]) -> Floats:
        """By log-probabilities where there are some, else all on the label that the reply names."""
        replies = [self._invoke([*prompt, ending], 8, logprobs=True) for ending in endings]
        return np.stack([_chances(reply, labels) for reply in replies])

    def fill(self, prompt: Prompt, schema: type[Schema]) -> Schema:
        """Raises ValueError if the model cannot."""

        def structured(messages: list[HumanMessage], _: dict[str, Any]) -> Any:
            try:
                return self._model.with_structured_output(schema).invoke(messages, _PRIVATE)
            except Exception as error:  # each provider has errors of its own
                cut_short = "FinishReason" in type(error).__name__
                if (
                    isinstance(error, ValueError | NotImplementedError)
                    or cut_short
                    or _is_refusal(error)
                ):
                    return None
                raise

        return schema.model_validate(self._call(structured, prompt, None))

    def _invoke(self, prompt: Prompt, max_tokens: int, *, logprobs: bool) -> Any:
        def invoke(messages: list[HumanMessage], options: dict[str, Any]) -> Any:
            return self._model.invoke(messages, _PRIVATE, **options)

        return self._call(invoke, prompt, max_tokens, logprobs=logprobs)

    def _call(
        self,
        send: Callable[[list[HumanMessage], dict[str, Any]], T],
        prompt: Prompt,
        max_tokens: int | None,
        *,
        logprobs: bool = False,
    ) -> T:
        several = sum(not isinstance(part, str) for part in prompt) > 1
        wanted = {"logprobs": logprobs, "images": several, "max_tokens": max_tokens}
        used = [name for name in wanted if wanted[name] and name not in self._lacks]
        # With everything, then without each one, then without any.
        for left_out in dict.fromkeys([(), *((name,) for name in used), tuple(used)]):
            kept = set(used) - set(left_out)
            options: dict[str, Any] = {}
            if "logprobs" in kept:
                options |= {"logprobs": True, "top_logprobs": ALTERNATIVES}
            if "max_tokens" in kept:  # under its old name, which local servers know
                options |= {"extra_body": {"max_tokens": max_tokens}}
            parts = _tiled(prompt) if several and "images" not in kept else prompt
            try:
                with traced_if(self._tracing):
                    result = send([_message(parts)], options)
            except Exception as error:  # each provider has errors of its own
                failure = self._explained(error)
                if not _is_refusal(error):
                    break
            else:
                self._lacks |= set(left_out)
                return result
        raise failure  # outside the handler, or it would carry the error that may quote the key

    def _explained(self, error: Exception) -> ModelError:
        cause = f"{type(error).__name__}: {error}"
        for value in vars(self._model).values():
            if isinstance(value, SecretStr) and value.get_secret_value():
                cause = cause.replace(value.get_secret_value(), "***")
        return ModelError(
            f"The model {self._name} failed. {cause[:300].rstrip('.')}. Check that its server is "
            "up, and its name and key; timeout_s and retries set how long to try."
        )


def _is_refusal(error: Exception) -> bool:
    return getattr(error, "status_code", None) in REFUSED


def _chances(reply: Any, labels: Sequence[str]) -> Floats:
    tokens = (reply.response_metadata.get("logprobs") or {}).get("content") or []
    plain = [label.lower() if len(label) > 1 else label for label in labels]

    def label_of(token: dict[str, Any]) -> str:
        text = token["token"].strip(" *(\n.:)")
        return text.lower() if len(text) > 1 else text

    if first := next((token for token in tokens if label_of(token) in plain), None):
        weights = np.zeros(len(labels), np.float32)
        for option in first.get("top_logprobs") or [first]:
            if label_of(option) in plain:
                weights[plain.index(label_of(option))] += math.exp(option["logprob"])
        if weights.sum():
            return weights / weights.sum()
    return _named(str(reply.text).strip(), labels)


def _named(reply: str, labels: Sequence[str]) -> Floats:
    """Spread evenly if the reply names no label."""
    any_label = "|".join(map(re.escape, labels))
    case = re.IGNORECASE if len(labels[0]) > 1 else re.NOFLAG
    # "A" is also a word, so a letter that stands out as a label counts first.
    match = re.search(rf"\b({any_label})(?:[.):*]|$)", reply, case) or re.search(
        rf"\b({any_label})\b", reply, case
    )
    weights = np.array([not match or label.lower() == match[1].lower() for label in labels])
    return (weights / weights.sum()).astype(np.float32)


def _tiled(prompt: Prompt) -> Prompt:
    """All the frames as one picture, for a server that takes only one."""
    images = [part for part in prompt if not isinstance(part, str)]
    across = math.ceil(math.sqrt(len(images)))
    sheet = Image.new("RGB", (across * TILE[0], math.ceil(len(images) / across) * TILE[1]))
    parts: list[str] = []
    for part in prompt:
        if isinstance(part, str):
            parts.append(part)
            continue
        number = len(parts) - sum(isinstance(p, str) for p in prompt[: len(parts)])
        sheet.paste(
            ImageOps.pad(part, TILE), (number % across * TILE[0], number // across * TILE[1])
        )
        parts.append(f"[tile {number + 1}]")
    return [sheet, "The picture is a grid of frames, in reading order.\n", *parts]


def _message(prompt: Prompt) -> HumanMessage:
    def block(part: str | Image.Image) -> dict[str, object]:
        if isinstance(part, str):
            return {"type": "text", "text": part}
        return {"type": "image_url", "image_url": {"url": data_uri(part, quality=90)}}

    if all(isinstance(part, str) for part in prompt):
        return HumanMessage("".join(map(str, prompt)))
    return HumanMessage([block(part) for part in prompt if part != ""])
