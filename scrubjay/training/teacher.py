"""Labels for a frame and a query: on each of the three axes, probabilities over 1 to 5."""

import numpy as np

from scrubjay.index.view import View
from scrubjay.models.registry import Models
from scrubjay.records import Floats
from scrubjay.tools.ranker import GRADES
from scrubjay.training.pairs import Pair


def by_model(pair: Pair, view: View, teacher: Models) -> Floats:
    """Cached beside the index, so a run that resumes asks nothing twice."""

    def ask() -> list[list[float]]:
        return teacher.vision.choose([view.picture(pair.time_s)], pair.prompts, GRADES).tolist()

    key = ["teach", teacher.name("vision"), pair.prompts]
    return np.array(view.remember(pair.time_s, key, ask), np.float32)


def by_embedding(pair: Pair, models: Models) -> Floats:
    """The suite's spans choose 4 to 5 or 1 to 3, and each axis's phrase places it there."""
    plan, embedder = pair.topic.plan, models.image_embedding
    phrases = embedder.embed_texts([axis.phrase or plan.queries[0] for axis in plan.axes])
    odds = models.match_odds(phrases @ pair.topic.pictures[pair.frame], "teaching_match")
    fit = 1 / (1 + np.exp(-odds))
    return spread_over_grades(4 + fit if pair.is_right else 1 + 2 * fit)


def spread_over_grades(means: Floats) -> Floats:
    """On the two grades nearest to each mean, so that the mean is kept."""
    return np.clip(1 - np.abs(means[:, None] - np.arange(1, 6)), 0, 1).astype(np.float32)
