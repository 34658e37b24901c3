"""Running a model on the bundled samples, for its raw scores on wrong pairs and on right ones."""

import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from scrubjay.models import roles
from scrubjay.models.calibration import OWL_CUT, Score
from scrubjay.prompts import render
from scrubjay.records import Floats

VERSION = 1  # of the samples and of how they are run; a change measures every model again
SAMPLES = Path(__file__).with_name("samples")
CROP = 0.12  # off two sides of a picture, as when the camera has moved a little

Scores = tuple[Floats, Floats]  # of the wrong pairs, and of the right ones


class Probe(NamedTuple):
    name: str
    role: str
    run: Callable[[Any], Scores]
    # A raw score of the model's, and the default model's that is known to mean the same.
    pivot: Callable[[Any], tuple[float, float]] | None = None


def yes_odds(vision: roles.Generator, prompt: roles.Prompt, endings: Sequence[str]) -> list[float]:
    """The model's raw log-odds of "yes" to each ending of a prompt."""
    chances = vision.choose(prompt, endings, ["Yes", "No"])
    return [math.log((yes + 1e-3) / (no + 1e-3)) for yes, no in chances]


def _texts(part: str) -> list[Any]:
    return json.loads((SAMPLES / "texts.json").read_bytes())[part]


def _pictures() -> list[Image.Image]:
    return [Image.open(SAMPLES / sample["file"]).convert("RGB") for sample in _texts("pictures")]


def _embedded(model: roles.ImageEmbedder, images: list[Image.Image]) -> Floats:
    size = model.batch_size
    batches = (images[first : first + size] for first in range(0, len(images), size))
    return np.concatenate([model.embed_images(batch) for batch in batches])


def _by_diagonal(square: Floats) -> Scores:
    right = np.eye(len(square), dtype=bool)
    return square[~right].ravel(), square[right].ravel()


def _by_column(rows: Sequence[Any]) -> Scores:
    """Each row has its wrong pairs first, and as many right ones after."""
    wrong, right = np.hsplit(np.array(rows, np.float32), 2)
    return wrong.ravel(), right.ravel()


def _captions(model: roles.ImageEmbedder) -> Scores:
    images = _embedded(model, _pictures())
    texts = model.embed_texts([text for own in _texts("pictures") for text in own["captions"]])
    return _by_diagonal(model.log_odds(images @ texts.T).reshape(len(images), len(images), -1))


def _crops(model: roles.ImageEmbedder) -> Scores:
    whole = _pictures()
    moved = [p.crop((CROP * p.width, CROP * p.height, p.width, p.height)) for p in whole]
    return _by_diagonal(_embedded(model, whole) @ _embedded(model, moved).T)


def _paraphrases(model: roles.TextEmbedder) -> Scores:
    vectors = np.asarray(model.embed([text for pair in _texts("paraphrases") for text in pair]))
    return _by_diagonal(vectors[::2] @ vectors[1::2].T)


def _passages(model: roles.RelevanceScorer) -> Scores:
    asked = _texts("questions")
    return _by_column([model.relevance(q["question"], [q["beside"], q["answer"]]) for q in asked])


def _extracts(model: roles.Reader) -> Scores:
    read = [model.extract(q["question"], [q["beside"], q["answer"]]) for q in _texts("questions")]
    return _by_column([[extract.log_odds for extract in pair] for pair in read])


def _confirmations(model: roles.Generator) -> Scores:
    samples, rows = _texts("pictures"), []
    for i, image in enumerate(_pictures()):
        things = [*samples[i - 1]["captions"], *samples[i]["captions"]]
        rows.append(yes_odds(model, [image], [render("shows", thing=thing) for thing in things]))
    return _by_column(rows)


def _boxes(model: roles.Detector) -> Scores:
    shown = {s["object"]: image for s, image in zip(_texts("pictures"), _pictures(), strict=True)}
    names = [name for name in shown if name]
    found = [model.detect(shown[name], names) for name in names]
    best = [
        [max((box.score for box in boxes if box.label == name), default=0) for name in names]
        for boxes in found
    ]
    return _by_diagonal(np.array(best, np.float32))


def _identical(model: object) -> tuple[float, float]:
    return 1.0, 1.0


def _cut(model: object) -> tuple[float, float]:
    cut = getattr(model, "cut", None)
    return (cut, OWL_CUT) if isinstance(cut, float) else (0.0, 0.0)


_CAPTIONS = Probe("captions", "image_embedding", _captions)
PROBES: dict[Score, Probe] = {
    "match": _CAPTIONS,
    "search_match": _CAPTIONS,
    "teaching_match": _CAPTIONS,
    "picture_likeness": Probe("crops", "image_embedding", _crops, _identical),
    "text_likeness": Probe("paraphrases", "text_embedding", _paraphrases, _identical),
    "relevance": Probe("passages", "relevance", _passages),
    "extract": Probe("extracts", "reader", _extracts),
    "confirmation": Probe("confirmations", "vision", _confirmations),
    "detection": Probe("boxes", "detection", _boxes, _cut),
}
