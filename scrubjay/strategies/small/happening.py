"""What happens in the picture, judged from several frames through the moment."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from PIL.Image import Image

from scrubjay.clock import format_time
from scrubjay.evidence import Evidence, to_log_odds, to_score
from scrubjay.index.text_search import stem
from scrubjay.index.view import FRAMES
from scrubjay.letterbox import trim_bars
from scrubjay.models.probes import yes_odds
from scrubjay.prompts import render
from scrubjay.records import Span, vectors
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.small.glancing import affirmed
from scrubjay.text import terms
from scrubjay.tooling.confirm import description
from scrubjay.tooling.footage import frames_at
from scrubjay.tools.embedding import EMBEDDING

STILLS, CLOSEST = 4, 3
STILL_EVERY_S, COVERED_S = 4.0, 45.0  # a period no longer than this is looked at throughout
BURST, BURST_S, BURST_SIDE = 4, 4.0, 640  # frames, the time that they cover, and their pixels
WHOLE_S = 15.0  # a burst covers the whole of a period no longer than this
SETTLED = 0.75  # the least probability of a yes, or of a no
PLAIN, TWICE = 0.95, 0.85  # that of a yes from one still or from two, as one of many may mislead
STEPS, STEP_S = 5, 3.0  # the most moments in an account, and the least time between them
MAX_ACCOUNT_S, FEW_WORDS = 300.0, 20  # past either, chapters tell it better
SAME_STEP = 0.85  # the likeness of two descriptions that say the same
UNFOUNDED = 1.0  # the log-odds that a description loses by a clause that is not in the frame


def is_so(case: Case, moments: Sequence[Evidence]) -> Reply:
    """Yes if the stills plainly show it. Else the frames through the best moment must settle it.

    They can say no only if the stills cover all the time that is asked about, and lean to no too.
    """
    span, middle_s, question = _period(case), moments[0].frame_s or 0.0, case.asked.question
    is_covered = span.end_s - span.start_s <= COVERED_S
    stills: dict[float, Evidence] = {}  # by the stored frame, so that none votes twice
    for still in [*moments[:STILLS], *(_spread(case, span) if is_covered else ())]:
        if stored := case.view.record_at(FRAMES, still.frame_s or 0.0):
            stills.setdefault(stored.start_s, still)
    likeliest = 0.0
    for still in stills.values():
        own = affirmed(case, still.frame_s or 0.0, question)
        if own >= PLAIN or min(own, likeliest if len(stills) > 1 else own) >= TWICE:
            return Reply("Yes", used=[still])
        likeliest = max(likeliest, own)
    burst = span
    if span.end_s - span.start_s > WHOLE_S:
        start_s = min(max(middle_s - BURST_S / 2, span.start_s), span.end_s - BURST_S)
        burst = Span(start_s, start_s + BURST_S)
    chance = _through(case, burst, middle_s, render("whether", question=question))
    together = to_score(to_log_odds(chance) + to_log_odds(likeliest))
    if chance >= SETTLED and together >= SETTLED:
        return Reply("Yes", used=[moments[0].but(start_s=burst.start_s, end_s=burst.end_s)])
    if is_covered and max(chance, likeliest) <= 0.5 and together < 1 - SETTLED:
        return Reply("No", used=[moments[0].but(start_s=span.start_s, end_s=span.end_s)])
    return Reply(found=False, status="unsure", used=moments[:CLOSEST])


def _spread(case: Case, span: Span) -> list[Evidence]:
    """Moments evenly through a span."""
    count = math.ceil((span.end_s - span.start_s) / STILL_EVERY_S)
    times_s = np.linspace(*span, 2 * count + 1)[1::2].tolist()
    return [
        Evidence(start_s=t, end_s=min(t + 1, span.end_s), track="frames", frame_s=t)
        for t in times_s
    ]


def _period(case: Case) -> Span:
    return Span(max(case.span.start_s, 0.0), min(case.span.end_s, case.view.now_s))


def _through(case: Case, span: Span, middle_s: float, ask: str) -> float:
    """The probability of a yes, from a span's frames seen together."""
    view, models = case.view, case.models

    def odds() -> float:
        times_s = np.linspace(*span, 2 * BURST + 1)[1::2].tolist()
        frames = frames_at(case.index, view, times_s, BURST_SIDE) or [view.frame(middle_s)]
        prompt: list[str | Image] = [render("series", count=len(frames))]
        for frame in frames:
            prompt += [f"\nFrame from {format_time(frame.time_s)}:", trim_bars(frame.image)]
        return yes_odds(models.vision, [*prompt, "\n\n"], [ask])[0]

    raw = view.remember(middle_s, ["through", models.name("vision"), span, ask], odds)
    return models.scale("confirmation").probability(raw)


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
    span = _period(case)
    records = case.view.records(EMBEDDING, span)
    count = min(STEPS, len(records), max(1, int((span.end_s - span.start_s) / STEP_S)))
    if not count:
        return None
    steps: list[Evidence] = []
    for part in np.array_split(np.arange(len(records)), count):
        own = [records[i] for i in part]
        typical = own[int((vectors(own) @ vectors(own).mean(axis=0)).argmax())]
        time_s = max(typical.start_s, span.start_s)
        doing = description(case.view, case.models, time_s, "doing").rstrip(".")
        text = _founded(case, doing, vectors([typical])[0])
        if not (steps and _is_same(case, steps[-1].text, text)):
            start_s, end_s = max(own[0].start_s, span.start_s), min(own[-1].end_s, span.end_s)
            steps.append(
                Evidence(start_s=start_s, end_s=end_s, text=text, track="frames", frame_s=time_s)
            )
    lines = [f"{case.asked.clock(step.start_s)}: {step.text}." for step in steps]
    return Reply("\n".join(lines), used=steps)


def _founded(case: Case, text: str, picture: np.ndarray) -> str:
    """Up to the first clause that makes it fit the frame worse."""
    openings = list(accumulate(re.split(r"(?=,| with | while | and )", text)))
    if len(openings) == 1:
        return text
    odds = case.models.match_odds(case.models.image_embedding.embed_texts(openings) @ picture)
    worse = np.flatnonzero(np.diff(odds) < -UNFOUNDED)
    return openings[worse[0] if len(worse) else -1]


def _is_same(case: Case, one: str, other: str) -> bool:
    first, second = case.models.embed_text([one, other])
    return case.models.scale("text_likeness").apply(float(first @ second)) > SAME_STEP
