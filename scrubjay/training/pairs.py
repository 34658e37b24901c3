"""Frames and queries to train on, and pairs from other scenes to test on."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from scrubjay.algorithms import selection
from scrubjay.algorithms.boundaries import scenes
from scrubjay.evals.suite import Question
from scrubjay.index.view import View
from scrubjay.language.understanding import plan_by_parser
from scrubjay.models.registry import Models
from scrubjay.plan import Plan
from scrubjay.records import Floats, vectors
from scrubjay.tools.embedding import EMBEDDING
from scrubjay.tools.ranker import axis_prompts, log_odds

HELD_OUT = 0.3  # of the scenes that have questions
RIGHT_FRAMES, WRONG_FRAMES, WRONG_QUERIES = 4, 2, 4
EDGE_S = 0.5  # a span's own edges may show the scene next to it

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Topic:
    """A question about something seen, with how each of its video's frames stands to it."""

    question: Question
    video: str
    plan: Plan
    times_s: Floats
    pictures: Floats  # the frames' embeddings
    odds: Floats  # by the embedding scorer
    right: Mask  # inside its evidence
    near: Mask  # in a scene that its evidence touches

    def best(self, among: Mask, count: int = 1) -> list[int]:
        """The likeliest frames that differ from each other."""
        rows = np.flatnonzero(among)
        if not len(rows):
            return []
        return rows[
            selection.relevant(self.odds[rows], self.pictures[rows], count, np.inf)
        ].tolist()


@dataclass(frozen=True)
class Pair:
    topic: Topic
    frame: int

    @property
    def time_s(self) -> float:
        return float(self.topic.times_s[self.frame])

    @property
    def prompts(self) -> list[str]:
        return axis_prompts(self.topic.plan, self.topic.plan.queries[0])

    @property
    def is_right(self) -> bool:
        return bool(self.topic.right[self.frame])


def topics(
    questions: Sequence[Question], video: str, view: View, models: Models
) -> Iterator[Topic]:
    if not (records := view.records(EMBEDDING)):
        return
    pictures, spans = vectors(records), np.array([record.span for record in records])
    times_s = spans[:, 0]
    shots = scenes(records, models.scale("picture_likeness").apply)
    shot_of = np.searchsorted([shot.start_s for shot in shots], times_s, "right")
    for question in questions:
        plan = plan_by_parser(question.question, question.options, [], models.parser, live=False)
        right = np.zeros(len(records), bool)
        for start_s, end_s in question.spans:
            right |= (spans[:, 0] < end_s - EDGE_S) & (spans[:, 1] > start_s + EDGE_S)
        near = np.isin(shot_of, shot_of[right])
        seen = plan.goal == "fact" and plan.source != "words" and plan.when.kind == "any"
        if seen and right.any() and not near.all():
            [(odds, _)] = log_odds(plan, [], models, pictures)
            yield Topic(question, video, plan, times_s, pictures, odds, right, near)


def divide(every: Sequence[Topic], split: str | None, seed: int) -> tuple[list[Topic], list[Topic]]:
    """To train on and to test on, with no scene on both sides. A split names the second."""
    if split:
        tested = [topic for topic in every if topic.question.split == split.lower()]
    else:
        groups: list[list[Topic]] = []
        for topic in every:
            joins = [g for g in groups if any(_share_a_scene(topic, other) for other in g)]
            groups = [g for g in groups if g not in joins] + [
                [topic, *(t for g in joins for t in g)]
            ]
        random.Random(seed).shuffle(groups)
        tested = [
            topic for group in groups[: max(1, round(HELD_OUT * len(groups)))] for topic in group
        ]
    return [t for t in every if not any(_share_a_scene(t, other) for other in tested)], tested


def draw(trained: Sequence[Topic], tested: Sequence[Topic]) -> Iterator[list[Pair]]:
    """For each frame, the queries that it answers and the likeliest that it does not.

    With both on one frame, a model cannot do well by liking some frames more than others.
    """
    for video, group in groupby(sorted(trained, key=lambda t: t.video), lambda t: t.video):
        own = list(group)
        allowed = ~np.any(
            [np.zeros_like(own[0].near), *(t.near for t in tested if t.video == video)], axis=0
        )
        frames = {frame for topic in own for frame in topic.best(topic.right, RIGHT_FRAMES)}
        frames |= {frame for t in own for frame in t.best(allowed & ~t.near, WRONG_FRAMES)}
        for frame in sorted(frames):
            wrong = sorted((t for t in own if not t.near[frame]), key=lambda t: -t.odds[frame])
            paired = [*(t for t in own if t.right[frame]), *wrong[:WRONG_QUERIES]]
            yield [Pair(topic, frame) for topic in paired]


def contest(topic: Topic) -> tuple[Pair, Pair]:
    """The best frame of the evidence, and the hardest wrong frame of the whole video."""
    return Pair(topic, topic.best(topic.right)[0]), Pair(topic, topic.best(~topic.near)[0])


def _share_a_scene(one: Topic, other: Topic) -> bool:
    return one.video == other.video and bool((one.near & other.near).any())
