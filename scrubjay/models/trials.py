"""For each role, one easy sample, and whether a model gets it right."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scrubjay.models import roles
from scrubjay.models.probes import SAMPLES
from scrubjay.records import SAMPLE_RATE, Sound, Span

QUESTION, TOLD, BESIDE = "Where is the key?", "The key is in the shed.", "The soup needs salt."


def _picture(name: str) -> Image.Image:
    return Image.open(SAMPLES / f"{name}.jpg").convert("RGB")


def _vision(model: roles.Generator) -> bool:
    reply = model.generate(
        [_picture("cat"), "What animal is this? Answer in one word."], 16
    ).lower()
    return "cat" in reply or "kitten" in reply


def _text(model: roles.Generator) -> bool:
    return "shed" in model.generate([f"{TOLD} {QUESTION} Answer briefly."], 24).lower()


def _image_embedding(model: roles.ImageEmbedder) -> bool:
    wrong, right = (
        model.embed_texts(["a rocket", "a cat"]) @ model.embed_images([_picture("cat")])[0]
    )
    return right > wrong


def _text_embedding(model: roles.TextEmbedder) -> bool:
    asked, told, beside = model.embed([QUESTION, TOLD, BESIDE])
    return asked @ told > asked @ beside


def _relevance(model: roles.RelevanceScorer) -> bool:
    return int(model.relevance(QUESTION, [BESIDE, TOLD]).argmax()) == 1


def _reader(model: roles.Reader) -> bool:
    return "shed" in model.extract(QUESTION, [TOLD])[0].text


def _entailment(model: roles.Checker) -> bool:
    [verdict] = model.judge([TOLD], ["The shed has the key in it."])
    return verdict.entailed > verdict.contradicted


def _vqa(model: roles.VisualAnswerer) -> bool:
    return "cat" in model.answer(_picture("cat"), "What animal is this?").text


def _speech(model: roles.Transcriber) -> bool:
    """No speech is bundled, so it has only to run, and to find no voice in silence."""
    silence = Sound(0.0, np.zeros(SAMPLE_RATE, np.float32))
    model.transcribe(silence, [[Span(0.0, 1.0)]], "en", "")
    return not model.find_voice(silence, 30.0)


def _ocr(model: roles.TextSpotter) -> bool:
    sign = Image.new("RGB", (320, 240), "white")
    ImageDraw.Draw(sign).text((40, 90), "4071", "black", ImageFont.load_default(56))
    return any("4071" in text for text, _ in model.read(sign, model.find(sign, 1.0)))


def _detection(model: roles.Detector) -> bool:
    boxes = model.detect(_picture("cat"), ["rocket", "cat"])
    return bool(boxes) and max(boxes, key=lambda box: box.score).label == "cat"


def _tracking(model: roles.Finder) -> bool:
    return any(box.label == "person" for box in model.find(_picture("astronaut")))


TRIALS: dict[str, Callable[[Any], bool]] = {
    "vision": _vision,
    "text": _text,
    "image_embedding": _image_embedding,
    "text_embedding": _text_embedding,
    "relevance": _relevance,
    "reader": _reader,
    "entailment": _entailment,
    "vqa": _vqa,
    "speech": _speech,
    "ocr": _ocr,
    "detection": _detection,
    "tracking": _tracking,
}
