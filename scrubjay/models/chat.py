"""Any LangChain chat model, in the text or vision role."""

import base64
import io
import re
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage
from PIL.Image import Image
from pydantic import BaseModel

from scrubjay.models.roles import Prompt
from scrubjay.records import Floats

Schema = TypeVar("Schema", bound=BaseModel)


class Chat:
    def __init__(self, model: BaseChatModel) -> None:
        self._model = model

    def generate(self, prompt: Prompt, max_tokens: int) -> str:
        return str(self._model.invoke([_message(prompt)]).text).strip()

    def choose(self, prompt: Prompt, endings: Sequence[str], labels: Sequence[str]) -> Floats:
        """All the weight goes to the label that the reply names, or is spread if it names none."""
        replies = [self.generate([*prompt, ending], max_tokens=8) for ending in endings]
        return np.stack([_named(reply, labels) for reply in replies])

    def fill(self, prompt: Prompt, schema: type[Schema]) -> Schema:
        return schema.model_validate(
            self._model.with_structured_output(schema).invoke([_message(prompt)])
        )


def _named(reply: str, labels: Sequence[str]) -> Floats:
    any_label = "|".join(map(re.escape, labels))
    case = re.IGNORECASE if len(labels[0]) > 1 else re.NOFLAG
    # "A" is also a word, so a letter that stands out as a label counts first.
    match = re.search(rf"\b({any_label})(?:[.):*]|$)", reply, case) or re.search(
        rf"\b({any_label})\b", reply, case
    )
    weights = np.array([not match or label.lower() == match[1].lower() for label in labels])
    return (weights / weights.sum()).astype(np.float32)


def _message(prompt: Prompt) -> HumanMessage:
    def block(part: str | Image) -> dict[str, object]:
        if isinstance(part, str):
            return {"type": "text", "text": part}
        jpeg = io.BytesIO()
        part.save(jpeg, "JPEG", quality=90)
        url = f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
        return {"type": "image_url", "image_url": {"url": url}}

    if all(isinstance(part, str) for part in prompt):
        return HumanMessage("".join(map(str, prompt)))
    return HumanMessage([block(part) for part in prompt if part != ""])
