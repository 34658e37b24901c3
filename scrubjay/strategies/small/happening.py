"""What happens in the picture, judged from several frames through the moment."""

import re
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from scrubjay.evidence import Evidence
from scrubjay.index.text_search import stem
from scrubjay.prompts import render
from scrubjay.records import Span, vectors
from scrubjay.strategies.case import Case, Reply
from scrubjay.text import first_sentence, terms
from scrubjay.tooling.confirm import agrees
from scrubjay.tools.embedding import EMBEDDING

FRAMES = 3
YES, NO = 0.5, 0.3  # between these, the frames do not settle it
STEPS, STEP_S = 5, 3.0  # the most moments in an account, and the least time between them
MAX_ACCOUNT_S, FEW_WORDS = 300.0, 20  # past either, chapters tell it better
MAX_TOKENS = 28
SAME_STEP = 0.85  # the likeness of two descriptions that say the same
UNFOUNDED = 1.0  # the log-odds that a description loses by a clause that is not in the frame


def is_so(case: Case, moments: Sequence[Evidence]) -> Reply:
    """Yes if any of the best few moments shows it, and no only if each clearly does not."""
    ask, chances = render("whether", question=case.asked.question), {}
    for moment in list({moment.frame_s: moment for moment in moments}.values())[:FRAMES]:
        chances[moment.frame_s] = chance = agrees(
            case.view, case.models, moment.frame_s or 0.0, ask
        )
        if chance >= YES:
            return Reply("Yes", used=[moment])
    if max(chances.values()) < NO:
        return Reply("No", used=moments[:FRAMES])
    return Reply(found=False, status="unsure", used=moments[:FRAMES])


def is_an_account(case: Case) -> bool:
    """Whether it asks what happens over a period in which little is said or written."""
    plan, span = case.plan, case.span
    is_period = plan.when.kind == "any" or plan.when.end_s - plan.when.start_s > STEP_S
    words = set(terms(case.asked.question))
    is_open = plan.goal == "scene" and not words & {"after", "before", "when"}
    asks = words & {"step", "steps"} or (is_open and "happen" in map(stem, words))
    if case.options or not (asks and is_period and span.end_s - span.start_s < MAX_ACCOUNT_S):
        return False
    told = (r.text for track in ("speech", "text") for r in case.view.records(track, span))
    return sum(len(text.split()) for text in set(told)) < FEW_WORDS


def account(case: Case) -> Reply | None:
    """A line for each step of the period that looks unlike the one before."""
    span = Span(case.span.start_s, min(case.span.end_s, case.view.now_s))
    records = case.view.records(EMBEDDING, span)
    count = min(STEPS, len(records), max(1, int((span.end_s - span.start_s) / STEP_S)))
    if not count:
        return None
    steps: list[Evidence] = []
    for part in np.array_split(np.arange(len(records)), count):
        own = [records[i] for i in part]
        typical = own[int((vectors(own) @ vectors(own).mean(axis=0)).argmax())]
        time_s = max(typical.start_s, span.start_s)
        text = _founded(case, _described(case, time_s), vectors([typical])[0])
        if not (steps and _is_same(case, steps[-1].text, text)):
            start_s, end_s = max(own[0].start_s, span.start_s), min(own[-1].end_s, span.end_s)
            steps.append(
                Evidence(start_s=start_s, end_s=end_s, text=text, track="frames", frame_s=time_s)
            )
    lines = [f"{case.asked.clock(step.start_s)}: {step.text}." for step in steps]
    return Reply("\n".join(lines), used=steps)


def _described(case: Case, time_s: float) -> str:
    ask, view, vision = render("doing"), case.view, case.models.vision
    return view.remember(
        time_s,
        ["describe", case.models.name("vision"), ask],
        lambda: first_sentence(vision.generate([view.picture(time_s), ask], MAX_TOKENS)),
    ).rstrip(".")


def _founded(case: Case, description: str, picture: np.ndarray) -> str:
    """Up to the first clause that makes it fit the frame worse."""
    openings = list(accumulate(re.split(r"(?=,| with | while | and )", description)))
    if len(openings) == 1:
        return description
    odds = case.models.match_odds(case.models.image_embedding.embed_texts(openings) @ picture)
    worse = np.flatnonzero(np.diff(odds) < -UNFOUNDED)
    return openings[worse[0] if len(worse) else -1]


def _is_same(case: Case, one: str, other: str) -> bool:
    first, second = case.models.embed_text([one, other])
    return case.models.scale("text_likeness").apply(float(first @ second)) > SAME_STEP
