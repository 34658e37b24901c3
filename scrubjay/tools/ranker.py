"""Scores frames on three axes, object, action and location, under the plan's weights."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from scrubjay.algorithms.appearances import may_be_in_an_appearance
from scrubjay.evidence import Evidence, to_score
from scrubjay.models.registry import Models
from scrubjay.models.roles import BatchChooser, VisualTokens
from scrubjay.plan import Plan
from scrubjay.prompts import render
from scrubjay.records import Floats, Record, vectors
from scrubjay.tooling.base import Inquiry, Tool
from scrubjay.tooling.batching import in_advance
from scrubjay.tools.embedding import EMBEDDING

AXES = ("object", "action", "location")
GRADES = ("1", "2", "3", "4", "5")
PHRASE_SHARE = 0.25  # of an axis's score; the rest is the whole query, which gives it context
OPTION_SHARE = 0.6  # the right frame also fits the question with one of its options
ODDS_STEP = 1 / 300  # in log-odds; finer differences between options are noise
CANDIDATES = 48
ALL_CANDIDATES = 2000  # and as many more as match, where every appearance matters


class Ranker(Tool):
    name = "ranker"
    description = "Finds the frames that show the plan's queries."
    track = "frames"

    def gather(self, inquiry: Inquiry) -> Iterator[Evidence]:
        plan, method = inquiry.plan, inquiry.method
        records = inquiry.view.records(EMBEDDING, inquiry.span)
        if not records or not plan.queries:
            return
        if method.scorer == "vlm" and method.shortlist is None:
            yield from _graded(inquiry, list(_each_second(inquiry)))
            return
        everything = plan.look in ("all", "first", "last") or method.selection == "windows"
        telling = len(plan.queries) == 1 and method.routing and plan.goal == "fact"
        options = [f"{inquiry.question} {option}" for option in inquiry.options if telling]
        scored = log_odds(plan, options, inquiry.models, vectors(records))
        for number, (odds, by_option) in enumerate(scored):
            count = ALL_CANDIDATES if everything else CANDIDATES
            if plan.look in ("all", "first", "last"):
                count = max(count, int(may_be_in_an_appearance(odds).sum()))
            best = np.argsort(-odds, kind="stable")[:count]
            frames = [
                frame_evidence(
                    inquiry,
                    records[i],
                    score=to_score(float(odds[i])),
                    query=number,
                    option_odds=[] if by_option is None else by_option[i].tolist(),
                )
                for i in best
            ]
            if method.scorer == "vlm":
                frames = _graded(inquiry, frames[: method.shortlist])
            yield from frames


def frame_evidence(inquiry: Inquiry, record: Record, **fields: Any) -> Evidence:
    """The part of a record that lies in the question's span."""
    start_s = max(record.start_s, inquiry.span.start_s)
    end_s = max(start_s, min(record.end_s, inquiry.span.end_s))
    return Evidence(start_s=start_s, end_s=end_s, frame_s=start_s, track="frames", **fields)


def log_odds(
    plan: Plan, options: list[str], models: Models, frames: Floats
) -> Iterator[tuple[Floats, Floats | None]]:
    """For each query, every frame's relevance, and how well it fits each option."""
    single = len(plan.queries) == 1
    phrases = [axis.phrase for axis in plan.axes if axis.phrase and single]
    texts = list(dict.fromkeys([*plan.queries, *phrases, *options]))
    cosines = models.image_embedding.embed_texts(texts) @ frames.T
    odds = dict(zip(texts, models.match_odds(cosines), strict=True))
    for query in plan.queries:
        relevance = odds[query]
        if phrases:
            axes = np.stack([odds[axis.phrase or query] for axis in plan.axes])
            relevance = (1 - PHRASE_SHARE) * relevance + PHRASE_SHARE * (plan.weights @ axes)
        by_option = np.stack([odds[option] for option in options], axis=1) if options else None
        if by_option is not None:
            relevance = (1 - OPTION_SHARE) * relevance + OPTION_SHARE * by_option.max(axis=1)
            by_option = (by_option / ODDS_STEP).round() * ODDS_STEP
        yield relevance, by_option


def _each_second(inquiry: Inquiry) -> Iterator[Evidence]:
    start_s, end_s = inquiry.span.start_s, min(inquiry.span.end_s, inquiry.view.now_s)
    for second in range(math.ceil(start_s), math.ceil(end_s)):
        if inquiry.view.record_at(EMBEDDING, second):
            yield frame_evidence(inquiry, Record(second, min(second + 1, end_s)))


def axis_prompts(plan: Plan, query: str) -> list[str]:
    return [
        render("axis", query=query, axis=name, phrase=axis.phrase)
        for name, axis in zip(AXES, plan.axes, strict=True)
    ]


def grades(chances: Floats) -> Floats:
    """The mean of each row's probabilities over 1 to 5."""
    return np.asarray(chances @ np.arange(1, 6), np.float32)


def _graded(inquiry: Inquiry, frames: list[Evidence]) -> list[Evidence]:
    """One query's frames, each rescored on each axis by the vision model's mean grade of 1 to 5."""
    plan, view, models = inquiry.plan, inquiry.view, inquiry.models

    def graded(prompts: list[str], times_s: Sequence[float]) -> list[dict[str, Any]]:
        images, vision = [view.picture(time_s) for time_s in times_s], models.grader
        if isinstance(vision, BatchChooser):
            chances = vision.choose_each(images, prompts, GRADES)
        else:
            chances = [vision.choose([image], prompts, GRADES) for image in images]
        found = [dict(zip(AXES, grades(own).tolist(), strict=True)) for own in chances]
        for own, image in zip(found, images, strict=True):
            if isinstance(vision, VisualTokens):
                own["features"] = vision.visual_features(image).astype(float).round(3).tolist()
        return found

    if not frames:
        return []
    prompts, scored = axis_prompts(plan, plan.queries[frames[0].query]), []
    times_s = [frame.frame_s or 0.0 for frame in frames]
    grade = in_advance(times_s, models.profile.batch, partial(graded, prompts))
    for frame, time_s in zip(frames, times_s, strict=True):
        found = view.remember(
            time_s, ["grade", models.grader_name, prompts], partial(grade, time_s)
        )
        score = float(np.dot(plan.weights, [found[axis] for axis in AXES]) - 1) / 4
        scored.append(frame.but(score=score, features=found.pop("features", []), grades=found))
    return scored
