"""A model on a server with OpenAI's interface, named as http://host:8000/v1#model."""

from functools import cache
from typing import Any
from urllib.parse import urldefrag, urlsplit

from pydantic import SecretStr

from scrubjay.errors import ModelError
from scrubjay.extras import require

NO_KEY = SecretStr("no-key-was-set")  # or the client would send OPENAI_API_KEY to any server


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


def connect(name: str, key: SecretStr | None, timeout_s: float, retries: int, tracing: bool) -> Any:
    from scrubjay.models.engines.chat import Chat

    base, model = urldefrag(name)
    client = require("langchain_openai", "remote").ChatOpenAI(
        base_url=base, model=model, api_key=key or NO_KEY, timeout=timeout_s, max_retries=retries,
        temperature=0, use_responses_api=False,
    )  # fmt: skip
    return Chat(client, name, limits_length=True, tracing=tracing)
