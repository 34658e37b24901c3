"""BLIP, tuned to give short answers on a picture, with probabilities that can be trusted."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import torch
import transformers
from PIL.Image import Image

from scrubjay.errors import ModelError
from scrubjay.models.engines.embedders import image_processor
from scrubjay.models.roles import ShortAnswer
from scrubjay.models.runtime import Runtime, Tokenizer, image_key

MAX_QUESTION_TOKENS, MAX_ANSWER_TOKENS = 48, 8
REMEMBERED_IMAGES = 32


@dataclass(frozen=True)
class _Picture:
    """An image as a key."""

    digest: bytes
    image: Image = field(compare=False)


class Blip:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        if transformers.AutoConfig.from_pretrained(folder).model_type != "blip":
            raise ModelError(
                f"The vqa role runs BLIP for question answering, which {folder} is not."
            )
        self._runtime = runtime
        self._model = runtime.load(transformers.BlipForQuestionAnswering, folder, runtime.wide_half)
        self._processor, self._tokenizer = image_processor(folder), Tokenizer(folder)
        self._encoded = lru_cache(REMEMBERED_IMAGES)(self._encode)

    def answer(self, image: Image, question: str) -> ShortAnswer:
        tokens: list[int] = []
        chances = []
        with self._runtime.running():
            following = self._asked(image, question)
            for _ in range(MAX_ANSWER_TOKENS):
                chance, token = following(tokens).max(-1)
                chances.append(float(chance))
                if token == self._tokenizer.raw.sep_token_id:
                    break
                tokens.append(int(token))
        return ShortAnswer(self._tokenizer.decode(tokens), math.prod(chances))

    def affirms(self, image: Image, question: str) -> float:
        with self._runtime.running():
            yes, no = self._asked(image, question)([])[self._tokenizer.ids("yes no")].tolist()
        return yes / (yes + no)

    def _asked(self, image: Image, question: str) -> Callable[[list[int]], torch.Tensor]:
        """Gives each token's probability, after the answer so far."""
        model, device = self._model, self._runtime.device
        ids = self._tokenizer(
            question, truncation=True, max_length=MAX_QUESTION_TOKENS, return_tensors="pt"
        ).input_ids.to(device)
        seen = self._encoded(_Picture(image_key(image), image))
        states = model.text_encoder(input_ids=ids, encoder_hidden_states=seen)[0]

        def following(tokens: list[int]) -> torch.Tensor:
            so_far = torch.tensor([[model.decoder_start_token_id, *tokens]], device=device)
            logits = model.text_decoder(input_ids=so_far, encoder_hidden_states=states).logits
            return logits[0, -1].float().softmax(-1).cpu()

        return following

    def _encode(self, picture: _Picture) -> torch.Tensor:
        pixels = self._processor([picture.image], return_tensors="pt")["pixel_values"]
        return self._model.vision_model(pixels.to(self._runtime.device, self._runtime.wide_half))[0]
