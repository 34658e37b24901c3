"""What each model's raw scores mean, on scales that are the same for every model.

A judgement becomes log-odds, and so a probability. A cosine becomes a likeness, which is 1 for the
same thing. A model that is not listed here gets its scales from `fitting`.
"""

from typing import Literal, NamedTuple, TypeVar

from scrubjay.evidence import to_score
from scrubjay.models.profiles import CPU
from scrubjay.records import Floats

Raw = TypeVar("Raw", float, Floats)

Score = Literal[
    "match",  # log-odds that a text describes a picture
    "search_match",  # the same, where pictures compete with passages in one list
    "teaching_match",  # the same, as a label for training the ranker
    "picture_likeness",
    "text_likeness",
    "relevance",  # log-odds that a passage bears on a question
    "extract",  # log-odds that the reader's words answer it
    "confirmation",  # log-odds that the vision model's "yes" is right
    "detection",  # the score of a box
]


class Scale(NamedTuple):
    zero: float  # the raw score that maps to 0, which for log-odds is an even chance
    unit: float  # how much more of it adds 1

    def apply(self, raw: Raw) -> Raw:
        return (raw - self.zero) / self.unit

    def probability(self, raw: float) -> float:
        return to_score(self.apply(raw))


# A unit of 3 flattens a model that is too sure of itself, so that strong matches still differ.
TABLES: dict[str, dict[Score, Scale]] = {
    CPU.image_embedding: {
        "match": Scale(0.0, 3.0),
        "search_match": Scale(-4.0, 3.0),  # it is stricter than the cross-encoder
        "teaching_match": Scale(-3.0, 2.0),
        "picture_likeness": Scale(0.0, 1.0),
    },
    CPU.text_embedding: {"text_likeness": Scale(0.0, 1.0)},
    CPU.relevance: {"relevance": Scale(-2.0, 3.0)},  # it is strict with speech
    CPU.reader: {"extract": Scale(1.0, 1.0)},
    CPU.vision: {"confirmation": Scale(0.0, 1.0)},
    CPU.detection: {"detection": Scale(0.0, 1.0)},
}
DEFAULTS = {score: scale for table in TABLES.values() for score, scale in table.items()}

OWL_CUT, DINO_CUT = 0.1, 0.35  # the least score of a box, as each family's makers recommend
CLIP_EVEN_ODDS = 0.3  # CLIP has no bias term; Video-RAG counts this cosine as a match

# The default models' mean raw scores on the bundled samples: for wrong pairs, and for right ones.
ANCHORS: dict[str, tuple[float, float]] = {
    "boxes": (0.031, 0.420),
    "captions": (-16.361, -1.253),
    "crops": (0.588, 0.973),
    "extracts": (-11.989, 7.577),
    "paraphrases": (0.089, 0.712),
    "passages": (-8.683, 6.319),
    "confirmations": (-3.100, 2.430),
}
