"""Any LangChain chat model, in the text or vision role."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables import RunnableConfig
from PIL import Image
from pydantic import SecretStr

from scrubjay.contact_sheet import data_uri
from scrubjay.errors import LimitError, ModelError, ReplyError
from scrubjay.models import meter, refusals
from scrubjay.models.cards import card_of
from scrubjay.models.prompt_size import tiled, tokens_of
from scrubjay.models.refusals import Option
from scrubjay.models.replies import THINKING_TOKENS, label_in, without_thinking
from scrubjay.models.roles import Called, Generator, Limits, Prompt
from scrubjay.records import Floats
from scrubjay.tracing import traced_if

ALTERNATIVES = 20  # the most log-probabilities that OpenAI's interface gives
LABEL_TOKENS, PROSE_TOKENS = 8, 512  # for a label alone, and for one that comes after its reasons
MALFORMED = (400, 413, 422)  # how servers say that they cannot take a request's form
MORE_CONTEXT = "Give it more: for Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768."
_PRIVATE: RunnableConfig = {"tags": ["nostream"]}  # votes and plans are not part of the answer
_CUT = ("length", "max_tokens")


@dataclass(frozen=True)
class _Request:
    prompt: Prompt
    max_tokens: int
    logprobs: bool = False
    tools: Sequence[dict[str, Any]] = ()
    schema: dict[str, Any] | None = None
    hear: Callable[[str], bool] | None = None

    @property
    def images(self) -> int:
        return sum(not isinstance(part, str) for part in self.prompt)


class Chat:
    """Does without whatever its server says that it cannot do, and notes that once.

    `served` gives the limits of a server that we connected to. Any other model's options, such as
    its temperature, are its owner's. `eyes` is the vision model for one that reads only text.
    """

    def __init__(
        self,
        model: BaseChatModel,
        name: str,
        eyes: Callable[[], Generator],
        served: Limits | None = None,
        *,
        tracing: bool = False,
    ) -> None:
        self._model, self._name, self._eyes, self._tracing = model, name, eyes, tracing
        self._is_ours = served is not None
        self._refused: set[Option] = set()
        if "logprobs" not in type(model).model_fields:
            self._refused.add("logprobs")
        binds = type(model).bind_tools is not BaseChatModel.bind_tools
        self.limits = served or Limits(calls_tools=binds)

    def generate(self, prompt: Prompt, max_tokens: int) -> str:
        return self._or_eyes(
            _Request(prompt, max_tokens), _text, lambda eyes: eyes.generate(prompt, max_tokens)
        )

    def stream(self, prompt: Prompt, max_tokens: int, hear: Callable[[str], bool]) -> str:
        request = _Request(prompt, max_tokens, hear=None if self.limits.thinks else hear)
        return self._or_eyes(request, _text, lambda eyes: eyes.generate(prompt, max_tokens))

    def choose(self, prompt: Prompt, endings: Sequence[str], labels: Sequence[str]) -> Floats:
        """By log-probabilities where there are some, else all on the label that the reply names."""
        return np.stack([self._chances(prompt, ending, labels) for ending in endings])

    def fill(self, prompt: Prompt, schema: dict[str, Any], max_tokens: int) -> str:
        """As `generate`, held to a JSON schema where the server can. Put it in the prompt too."""
        return _text(self._ask(_Request(prompt, max_tokens, schema=schema)))

    def call(self, prompt: Prompt, tools: Sequence[dict[str, Any]], max_tokens: int) -> Called:
        reply = self._ask(_Request(prompt, max_tokens, tools=tools))
        calls: list[Any] = [*reply.tool_calls, *reply.invalid_tool_calls]
        return Called(_text(reply), [(c["name"] or "", c["args"]) for c in calls], _is_cut(reply))

    def _chances(self, prompt: Prompt, ending: str, labels: Sequence[str]) -> Floats:
        def read(reply: AIMessage) -> Floats:
            if not self.limits.thinks and (weights := _weights(reply, labels)).sum():
                return weights / weights.sum()
            if _is_cut(reply) and self._is_ours:
                reply = self._ask(replace(request, max_tokens=PROSE_TOKENS, logprobs=False))
            if (label := label_in(_text(reply), labels)) is None:
                raise ReplyError(
                    f"The model {self._name} was asked for one of {', '.join(labels)}, and replied "
                    f"{_text(reply)[:200]!r}."
                )
            return np.eye(len(labels), dtype=np.float32)[label]

        request = _Request([*prompt, ending], LABEL_TOKENS, logprobs=not self.limits.thinks)
        return self._or_eyes(request, read, lambda eyes: eyes.choose(prompt, [ending], labels)[0])

    def _or_eyes(
        self, request: _Request, read: Callable[[AIMessage], Any], look: Callable[[Generator], Any]
    ) -> Any:
        try:
            return read(self._ask(request))
        except LimitError:
            if request.images and self.limits.max_images == 0:
                return look(self._eyes())
            raise

    def _ask(self, request: _Request) -> AIMessage:
        """A reply that has words or calls."""
        while True:
            request = self._fitted(request)
            try:
                with traced_if(self._tracing):
                    reply = self._send(request)
            except Exception as error:  # each provider has errors of its own
                cause, status = self._cause(error), getattr(error, "status_code", None)
            else:
                if "</think>" in reply.text:
                    self.limits = self.limits._replace(thinks=True)
                if _text(reply) or reply.tool_calls or reply.invalid_tool_calls:
                    return reply
                if self.limits.thinks or not (self._is_ours and _is_cut(reply)):
                    raise self._no_reply(reply)
                self.limits = self.limits._replace(thinks=True)
                continue
            # Outside the handler, or an error would carry the one that may quote the key.
            if self._learn(cause, request):
                continue
            plain = replace(request, prompt=tiled(request.prompt), logprobs=False, schema=None)
            if status not in MALFORMED or plain == request:
                raise ModelError(
                    f"The model {self._name} failed. {cause[:300].rstrip('.')}. Check that its "
                    "server is up, and its name and key; timeout_s and retries set how long to try."
                )
            meter.note(f"{self._name} refused a request, so a plainer one was sent. {cause[:200]}")
            request = plain

    def _fitted(self, request: _Request) -> _Request:
        """Some servers drop the start of a prompt that is too long, and say nothing."""
        limits = self.limits
        if request.images and limits.max_images == 0:
            raise LimitError(f"The model {self._name} reads only text.")
        if request.tools and not limits.calls_tools:
            raise LimitError(f"The model {self._name} cannot call tools.")
        if request.images > (limits.max_images or math.inf):
            request = replace(request, prompt=tiled(request.prompt))
        if request.images > 1 and self._room(request) < LABEL_TOKENS:
            meter.note(f"To fit {self._name}'s context, frames went as one grid. {MORE_CONTEXT}")
            request = replace(request, prompt=tiled(request.prompt))
        if self._room(request) < LABEL_TOKENS:
            raise LimitError(
                f"The prompt does not fit the {limits.context_tokens:,} tokens of context that "
                f"{self._name} has. {MORE_CONTEXT}"
            )
        return request

    def _room(self, request: _Request) -> float:
        """The tokens that are left for the reply."""
        size = tokens_of([*request.prompt, str(request.tools)], card_of(self._name).image_tokens)
        return (self.limits.context_tokens or math.inf) - size

    def _options(self, request: _Request) -> dict[Option, Any]:
        wanted: dict[Option, Any] = {"logprobs": request.logprobs, "tools": request.tools}
        if self._is_ours:
            most = request.max_tokens + THINKING_TOKENS * self.limits.thinks
            shape = {"type": "json_schema", "json_schema": {"name": "r", "schema": request.schema}}
            wanted["max_tokens"] = int(min(most, self._room(request)))
            wanted["response_format"] = request.schema and shape
        options = {name: value for name, value in wanted.items() if value}
        options |= {"temperature": 0} if self._is_ours else {}
        return {name: value for name, value in options.items() if name not in self._refused}

    def _send(self, request: _Request) -> AIMessage:
        body: dict[Any, Any] = self._options(request)
        model: Any = self._model
        if tools := body.pop("tools", None):
            model = model.bind_tools([{"type": "function", "function": tool} for tool in tools])
        options: dict[str, Any] = {}
        if body.pop("logprobs", None):
            options |= {"logprobs": True, "top_logprobs": ALTERNATIVES}
        if self._is_ours:  # as they are: the client gives max_tokens a name that few servers know
            options |= {"extra_body": body} | ({} if request.hear else {"stream": False})
        messages, reply = [_message(request.prompt)], None
        if request.hear is None:
            reply = model.invoke(messages, _PRIVATE, **options)
        else:
            for chunk in model.stream(messages, _PRIVATE, **options):
                reply = chunk if reply is None else reply + chunk
                if (text := _text(reply)) and not request.hear(text):
                    break
        usage = (reply and reply.usage_metadata) or {}
        meter.spend(usage.get("input_tokens", 0), usage.get("output_tokens", 0))
        return reply or AIMessage("")

    def _learn(self, cause: str, request: _Request) -> bool:
        """Whether the error names a limit that was not known."""
        limits, context = self.limits, refusals.context_limit(cause)
        images = refusals.image_limit(cause)
        if context and context < (limits.context_tokens or math.inf):
            self.limits = limits._replace(context_tokens=context)
            lesson = f"has {context:,} tokens of context, so it is shown less at once"
        elif images is not None and images < request.images:
            self.limits = limits._replace(max_images=images)
            lesson = f"takes {images} of the frames at once, so more go as a grid"
            lesson = lesson if images else "reads only text, so the local vision model looks for it"
        elif option := refusals.refused_option(cause, set(self._options(request))):
            self._refused.add(option)
            self.limits = limits._replace(calls_tools=limits.calls_tools and option != "tools")
            lesson = f"refuses the option {option!r}, which is left out from now on"
        else:
            return False
        meter.note(f"The model {self._name} {lesson}.")
        return True

    def _no_reply(self, reply: AIMessage) -> ReplyError:
        if refusal := reply.additional_kwargs.get("refusal"):
            cause = f"it refused: {refusal[:200]!r}"
        elif _finish(reply) == "content_filter":
            cause = "its provider's filter withheld it"
        elif _is_cut(reply):
            cause = (
                "it was still thinking when its tokens ran out. Use a model that does not think "
                f"first, or allow this one more tokens and context. {MORE_CONTEXT}"
            )
        else:
            cause = "its server sent an empty one, as some do when a prompt overflows the context"
        return ReplyError(f"The model {self._name} gave no reply: {cause.rstrip('.')}.")

    def _cause(self, error: Exception) -> str:
        cause = f"{type(error).__name__}: {error}"
        for value in vars(self._model).values():
            if isinstance(value, SecretStr) and value.get_secret_value():
                cause = cause.replace(value.get_secret_value(), "***")
        return cause


def _text(reply: AIMessage) -> str:
    return without_thinking(str(reply.text))


def _finish(reply: AIMessage) -> str:
    reasons = map(reply.response_metadata.get, ("finish_reason", "stop_reason", "done_reason"))
    return str(next(filter(None, reasons), "")).lower()


def _is_cut(reply: AIMessage) -> bool:
    return _finish(reply) in _CUT


def _weights(reply: AIMessage, labels: Sequence[str]) -> Floats:
    """Each label's probability as the reply's first word. All are zero if that is no label."""
    tokens = (reply.response_metadata.get("logprobs") or {}).get("content") or []
    plain = [label.lower() if len(label) > 1 else label for label in labels]

    def label_of(token: dict[str, Any]) -> str:
        text = token["token"].strip(" *(\n.:)")
        return text.lower() if len(text) > 1 else text

    weights = np.zeros(len(labels), np.float32)
    first = next((token for token in tokens if label_of(token) not in ("", "answer")), None)
    if first and (given := label_in(_text(reply), labels)) is not None:
        options = (first.get("top_logprobs") or [first]) * (label_of(first) == plain[given])
        for option in (option for option in options if label_of(option) in plain):
            weights[plain.index(label_of(option))] += math.exp(option["logprob"])
    return weights


def _message(prompt: Prompt) -> HumanMessage:
    def block(part: str | Image.Image) -> dict[str, object]:
        if isinstance(part, str):
            return {"type": "text", "text": part}
        return {"type": "image_url", "image_url": {"url": data_uri(part, quality=85)}}

    if all(isinstance(part, str) for part in prompt):
        return HumanMessage("".join(map(str, prompt)))
    return HumanMessage([block(part) for part in prompt if part != ""])
