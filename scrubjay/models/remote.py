"""A model on a server with OpenAI's interface, named as http://host:8000/v1#model."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any
from urllib.parse import urldefrag, urlsplit

from pydantic import SecretStr

from scrubjay.errors import ModelError
from scrubjay.extras import require
from scrubjay.models.roles import Generator, Limits
from scrubjay.settings import Settings

NO_KEY = SecretStr("no-key-was-set")  # or the client would send OPENAI_API_KEY to any server
LEAST_CONTEXT = 4096  # what Ollama and LM Studio give a model by default


def is_remote(chosen: object) -> bool:
    return isinstance(chosen, str) and chosen.lower().startswith(("http://", "https://"))


@cache
def full_name(address: str, key: SecretStr | None, timeout_s: float) -> str:
    """With the model's name, which a server that has only one can give."""
    base, model = urldefrag(address)
    base = base.rstrip("/") + "/v1" * (not urlsplit(base).path.strip("/"))
    if not model:
        openai = require("openai", "remote")
        secret = (key or NO_KEY).get_secret_value()
        try:
            with openai.OpenAI(base_url=base, api_key=secret, timeout=timeout_s) as client:
                names = [served.id for served in client.models.list()]
        except (openai.OpenAIError, AttributeError) as error:
            cause = str(error).replace(secret, "***")[:300]
            raise ModelError(
                f"Cannot list the models at {base}: {cause} Is its server up?"
            ) from None
        if len(names) != 1:
            raise ModelError(
                f"Name a model, as {base}#NAME. That server has: {', '.join(names[:20])}."
            )
        [model] = names
    return f"{base}#{model}"


def connect(
    name: str, key: SecretStr | None, settings: Settings, eyes: Callable[[], Generator]
) -> Any:
    from scrubjay.models.engines.chat import Chat

    base, model = urldefrag(name)
    client = require("langchain_openai", "remote").ChatOpenAI(
        base_url=base, model=model, api_key=key or NO_KEY, timeout=settings.timeout_s,
        max_retries=settings.retries, use_responses_api=False,
    )  # fmt: skip
    limits = _limits(client.root_client.with_options(max_retries=0), base, model)
    limits = limits._replace(context_tokens=settings.context_tokens or limits.context_tokens)
    return Chat(client, name, eyes, limits, tracing=settings.tracing)


def _limits(client: Any, base: str, model: str) -> Limits:
    """What the server says of the model. Each kind of server has its own place for that."""
    root = base.removesuffix("/v1")

    def ask(address: str, **body: Any) -> Any:
        with suppress(require("openai", "remote").OpenAIError, ValueError):
            send = partial(client.post, body=body) if body else client.get
            return reply if isinstance(reply := send(address, cast_to=object), dict) else {}
        return {}

    def entry(listing: Any, field: str) -> Any:
        return next((m for m in listing or () if m.get(field) in (model, f"{model}:latest")), {})

    served = ask(f"{base}/models").get("data") or []
    listed, owners = entry(served, "id"), {m.get("owned_by") for m in served}
    if context := listed.get("max_model_len") or listed.get("context_length"):  # vLLM, OpenRouter
        return Limits(context, calls_tools=True)
    if "llamacpp" in owners:
        settings = ask(f"{root}/props").get("default_generation_settings", {})
        return Limits(settings.get("n_ctx"), calls_tools=True)
    if "organization_owner" in owners:  # LM Studio
        loaded = entry(ask(f"{root}/api/v0/models").get("data"), "id")
        return Limits(loaded.get("loaded_context_length") or LEAST_CONTEXT, calls_tools=True)
    if "library" not in owners and not ask(f"{root}/api/version").get("version"):
        return Limits(calls_tools=True)
    # Ollama settles on a context as it loads a model, which a request with no prompt makes it do.
    able = ask(f"{root}/api/show", model=model).get("capabilities", ["vision", "tools"])
    ask(f"{root}/api/generate", model=model, stream=False)
    context = entry(ask(f"{root}/api/ps").get("models"), "name").get("context_length")
    images = None if "vision" in able else 0
    return Limits(context or LEAST_CONTEXT, images, "tools" in able, "thinking" in able)
