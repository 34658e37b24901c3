"""What a sighting looks like, by the image embedding of its crop."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from PIL.Image import Image

from scrubjay.algorithms.tracking import edges_touched, widened
from scrubjay.models.registry import Models
from scrubjay.models.roles import ImageEmbedder
from scrubjay.records import Box, Floats
from scrubjay.tools.sightings.kinds import (
    ANIMALS,
    COLOURS,
    KNOWN,
    SCENERY,
    SORTS,
    THING,
    VEHICLES,
    WILDLIFE,
)

MARGIN = 0.12
CUT_OFF = 0.3  # what a box is worth as a picture for each edge that cuts it
NAMED = 0.5  # the least probability of a name


def clarity(box: Box) -> float:
    return box.area * CUT_OFF ** edges_touched(box)


def cropped(image: Image, box: Box) -> Image:
    _, left, top, right, bottom, _ = widened(box, MARGIN)
    x, y = int(left * image.width), int(top * image.height)
    return image.crop((x, y, int(right * image.width) + 1, int(bottom * image.height) + 1))


def name_of(label: str, vector: Floats, models: Models) -> str | None:
    """The detector's label if it is one to trust, and else the crop's. None for scenery."""
    if label in KNOWN - ANIMALS:
        return label
    names = (
        sorted(ANIMALS | WILDLIFE)
        if label in ANIMALS
        else [*sorted(KNOWN | VEHICLES | WILDLIFE), *SCENERY]
    )
    chances = chances_of([f"a photo of a {name}" for name in names], vector, models)
    name = names[int(chances.argmax())]
    if chances[np.isin(names, list(VEHICLES if name in VEHICLES else [name]))].sum() < NAMED:
        return label if label in ANIMALS else THING
    return None if name in SCENERY else name


def colour_of(label: str, vector: Floats, models: Models, garment: str = "clothes") -> str:
    is_person = label == "person"
    texts = [
        f"a person wearing {c} {garment}" if is_person else described(label, c) for c in COLOURS
    ]
    return COLOURS[int(chances_of(texts, vector, models).argmax())]


def is_of_sort(sort: str, vector: Floats, models: Models) -> bool:
    rivals = next(names for names in SORTS if sort in " ".join(names).split())
    chances = chances_of([f"a photo of a {name}" for name in rivals], vector, models)
    return sum(p for p, name in zip(chances, rivals, strict=True) if sort in name.split()) > NAMED


def described(label: str, colour: str) -> str:
    words = f"{label} in {colour}" if label == "person" else f"{colour} {label}"
    return f"an {words}" if words[0] in "aeiou" else f"a {words}"


def chances_of(texts: Sequence[str], vector: Floats, models: Models) -> Floats:
    """That each text is the one that describes the crop."""
    model: Any = models.image_embedding
    odds = models.match_odds(_embedded(model, tuple(texts)) @ vector)
    powers = np.exp(1.5 * (odds - odds.max()))  # calibration flattens them, for whole scenes
    return np.asarray(powers / powers.sum(), np.float32)


@lru_cache(maxsize=64)
def _embedded(model: ImageEmbedder, texts: tuple[str, ...]) -> Floats:
    return model.embed_texts(texts)
