"""Narrows the video to the span that the question names."""

import re
from datetime import datetime

import numpy as np

from scrubjay.algorithms.boundaries import scenes
from scrubjay.clock import format_time, format_wall
from scrubjay.errors import InputError
from scrubjay.evidence import CHAPTERS, Citation, Evidence, to_score
from scrubjay.index.view import Hit, View
from scrubjay.language.times import split_time, unread_time
from scrubjay.language.wall_clock import HOUR, in_digits, period
from scrubjay.models.registry import Models
from scrubjay.plan import Plan, Request, When
from scrubjay.question import Asked, Turn
from scrubjay.records import Record, Span, vectors
from scrubjay.strategies.file_times import named_hour, part_named, start_of
from scrubjay.text import terms
from scrubjay.tooling.retrieval import calibrated
from scrubjay.tools.embedding import EMBEDDING

EDGE_SHARE, EDGE_S = 0.1, (5.0, 60.0)  # how much of a video is its start or its end
AROUND_S = 3.0  # a named time is seldom exact
ROUGH_S, ROUGH_SHARE = 300.0, 0.1  # "an hour ago" means 54 to 66 minutes
NOW_S = 4.0
JUST_SAID_S = 15.0
NEXT_S = 15.0
BRIEF_S = 1.0  # a scene shorter than this is a transition
LONG_TAKE_S = 60.0  # and one longer than this holds many moments
SAID_SCORE = 0.3
SEEN = 0.0884  # a probability
FADES = 7 / 3  # in log-odds from its peak, where an event is over

NOWHERE = Span(0.0, 0.0)

Located = tuple[Span, list[Evidence]]


def narrowed(
    asked: Asked, plan: Plan, turn: Turn, view: View, models: Models
) -> tuple[Plan, Span, list[Evidence], list[str]]:
    """The plan as it fits this video, the span that it is about, what that was found by, and notes."""
    plan = _following(plan, turn, asked, view, models)
    located: Located | None = None
    notes: list[str] = []
    if models.settings.method.locate:
        plan, located, notes = _by_time_of_day(asked, plan, view)
        if unread := unread_time(asked.question, wall=asked.origin is not None):
            notes.append(_not_understood(unread, asked, plan))
    if models.settings.method.locate and plan.when.kind != "any" and not located:
        located = _locate(asked, plan, view, models, turn.cited)
        if located is None and plan.goal == "scene" and plan.when.kind == "clock":
            told = {"goal": "fact", "operation": "explain", "queries": [asked.question]}
            plan = _timeless(plan, asked.question).model_copy(update=told)
        elif located is None and plan.goal == "scene":
            located = NOWHERE, []  # what it is relative to never happens, so neither does this
        elif located is None:
            plan = _timeless(plan, asked.question)
    span, anchor = located or (Span(asked.from_s, asked.now_s), [])
    return (
        plan,
        span._replace(start_s=max(span.start_s, asked.from_s)),
        anchor,
        [n for n in notes if n],
    )


def _not_understood(phrase: str, asked: Asked, plan: Plan) -> str:
    if plan.when.kind == "wall" and phrase.lower() in plan.when.anchor.lower():
        return ""  # a planning model has read it
    example = "between 1:30 and 2:00" if asked.origin is None else "after 3 pm yesterday"
    return f"{phrase!r} was not understood as a time. Write one like {example!r}."


def _by_time_of_day(asked: Asked, plan: Plan, view: View) -> tuple[Plan, Located | None, list[str]]:
    """In a file, an hour names a moment only if the file covers it and nobody speaks of it."""
    if asked.origin is not None or not (phrase := named_hour(asked.question, asked.now_s)):
        return plan, None, []
    is_seen = plan.source == "seen" or plan.goal == "scene"
    if plan.source != "seen" and _is_spoken(phrase, view):
        return plan, None, []
    started = None if asked.stream else start_of(asked.video)
    if started is None or not (part := part_named(phrase, started, asked.now_s)):
        known = (
            "does not say when it was recorded"
            if started is None
            else f"began at {format_wall(started)}"
        )
        note = f"{phrase!r} was not taken as a moment of the video, which {known}."
        return plan, None, [note] if is_seen else []
    update: dict[str, object] = {"when": When(kind="clock", start_s=part.start_s, end_s=part.end_s)}
    if plan.look == "coverage" and part.end_s - part.start_s <= LONG_TAKE_S:
        update |= {"look": "best", "requests": [r for r in plan.requests if r.tool != CHAPTERS]}
    if part.end_s - part.start_s <= 1:
        part = _around(part.start_s, asked, exact=is_seen and plan.source != "words")
    note = f"The video began at {format_wall(started)}, so {phrase!r} is from {format_time(part.start_s)}."
    return plan.model_copy(update=update), (part, []), [note]


def _is_spoken(phrase: str, view: View) -> bool:
    def hours(text: str) -> set[str]:
        found = re.findall(HOUR, text, re.IGNORECASE)
        return {re.sub(r"[\W_]", "", in_digits(hour.lower())) for hour in found}

    hits = view.search("speech", phrase, limit=3)
    return any(hours(phrase) & hours(hit.record.text) for hit in hits)


def _following(plan: Plan, turn: Turn, asked: Asked, view: View, models: Models) -> Plan:
    """Ties a follow-up to the moment that was cited, unless it names a time or ranges over all."""
    cited, relation = turn.cited, turn.relation
    if not (cited and relation and cited.video == asked.video) or plan.look in ("first", "last"):
        return plan
    if plan.goal not in ("fact", "scene") or plan.when.kind not in ("any", "now"):
        return plan
    parse = models.parser.parse(asked.question)
    about_the_present = asked.live and parse.label("tense") != "past"
    elsewhere = plan.goal == "fact" and cited.frame_s is None and plan.source != "seen"
    if relation == "during" and (about_the_present or elsewhere):
        return plan
    look = "best" if plan.look == "coverage" else plan.look
    requests = [request for request in plan.requests if request.tool != CHAPTERS]
    tied = {"when": When(kind=relation), "look": look, "urgency": 0.0, "requests": requests}
    plan = plan.model_copy(update=tied | ({"operation": "narrate"} if plan.goal == "scene" else {}))
    if relation != "during" and cited.track == "speech" and parse.label("source") != "seen":
        # In a talk, what happens next is what is said next.
        near = Span(cited.end_s + 0.1, cited.end_s + NEXT_S)
        near = near if relation == "after" else Span(cited.start_s - NEXT_S, cited.start_s - 0.1)
        if plan.goal == "scene" and view.records("speech", near):
            requests = [Request(tool="asr", request=asked.question)]
            return plan.model_copy(update={"source": "words", "requests": requests})
    return plan


def _timeless(plan: Plan, question: str) -> Plan:
    """The phrase was part of what is asked about, as in "the 10:30 train"."""
    requests = [
        Request(tool=r.tool, request=question) if r.tool in ("asr", "ocr") else r
        for r in plan.requests
    ]
    return plan.model_copy(update={"when": When(), "requests": requests})


def _locate(
    asked: Asked, plan: Plan, view: View, models: Models, followed: Citation | None
) -> Located | None:
    when, now_s = plan.when, asked.now_s
    words = plan.source == "words"
    if when.kind == "clock":
        return _clock(asked, plan, view)
    if when.kind == "wall":
        if asked.origin is None:
            return None
        start, end = period(
            when.anchor, datetime.fromtimestamp(asked.origin + now_s + asked.behind_s)
        )
        start_s, end_s = (max(0.0, moment.timestamp() - asked.origin) for moment in (start, end))
        return Span(start_s, max(start_s, min(end_s, now_s))), []
    if when.kind in ("start", "end"):
        length_s = float(np.clip(EDGE_SHARE * (now_s - asked.from_s), *EDGE_S))
        start_s = asked.from_s if when.kind == "start" else now_s - length_s
        edge = Span(start_s, start_s + length_s)
        if plan.goal == "scene":
            parts = (
                [r.span for r in view.records("speech")] if words else _scenes(view, models, edge)
            )
            edge = parts[0 if when.kind == "start" else -1] if parts else edge
        return edge, []
    if when.kind == "now":
        if not asked.live:
            return None
        recent = Span(now_s - (JUST_SAID_S if words else NOW_S), now_s)
        shots = [] if words else _shots(view.records(EMBEDDING, recent), models)
        return Span(max([recent.start_s, *(shot.start_s for shot in shots)]), now_s), []

    if not when.anchor and followed and followed.video == asked.video:
        anchor: Evidence | None = _moment(
            followed, view, models, words=words and when.kind != "during"
        )
    elif not when.anchor:
        current = _shots(view.records(EMBEDDING), models)[-1:]
        anchor = Evidence(start_s=current[0].start_s, end_s=now_s) if current else None
    else:
        anchor = _said(when.anchor, view, models) if when.said or words else None
        anchor = anchor or (None if when.said else _seen(when.anchor, view, models))
        anchor = anchor or _said(when.anchor, view, models)  # a tutorial's steps are told, not seen
    if anchor is None:
        return None
    cited = [anchor] if when.anchor else []
    if when.kind == "during":
        return anchor.span, cited
    beside = _beside(anchor.span, plan, view, models)
    return None if beside is None else (beside, cited)


def _moment(cited: Citation, view: View, models: Models, *, words: bool) -> Evidence:
    """What an earlier answer cited: the words themselves, or the scene that they are in."""
    span = Span(cited.start_s, cited.end_s)
    middle_s = sum(span) / 2 if cited.frame_s is None else cited.frame_s
    shots = [] if words and cited.track == "speech" else _shots(view.records(EMBEDDING), models)
    shot = next((shot for shot in shots if shot.start_s <= middle_s < shot.end_s), span)
    if shot.end_s - shot.start_s < LONG_TAKE_S:
        span = shot
    return Evidence(start_s=span.start_s, end_s=span.end_s)


def _clock(asked: Asked, plan: Plan, view: View) -> Located | None:
    when = plan.when
    is_a_moment = plan.goal == "scene" and plan.look != "coverage"
    if is_a_moment and when == split_time(asked.question, live=False, wall=False)[0]:
        when = split_time(asked.question, live=False, wall=False, near=True)[0]
    start_s, end_s = when.start_s, max(when.start_s, when.end_s)
    if when.from_end:
        present_s = asked.now_s + asked.behind_s
        if start_s == end_s > present_s and not asked.stream and plan.goal != "scene":
            return None  # "two hours ago" is longer than the video, so it is part of the story
        if start_s == end_s >= ROUGH_S:
            start_s, end_s = (1 - ROUGH_SHARE) * start_s, (1 + ROUGH_SHARE) * end_s
        if start_s > present_s and asked.stream:
            return NOWHERE, []
        start_s, end_s = max(0.0, present_s - end_s), present_s - start_s
        if start_s > asked.now_s:
            return Span(start_s, start_s), []
    may_be_told = plan.source != "seen" and (plan.goal != "scene" or start_s > asked.now_s)
    stamp = format_time(start_s or end_s)
    if may_be_told and stamp in asked.question and _is_mentioned(stamp, view):
        return None
    if start_s > asked.now_s or end_s < 0:
        if asked.live and plan.goal != "scene":
            return NOWHERE, []
        limit = "it is asked at" if asked.live else "the video ends at"
        raise InputError(
            f"The question is about {format_time(abs(start_s))}, but {limit} "
            f"{format_time(asked.now_s)}. Name a time inside the video."
        )
    if end_s > start_s:
        return Span(start_s, min(end_s, asked.now_s)), []
    return _around(start_s, asked, exact=plan.goal == "scene" and plan.source != "words"), []


def _around(time_s: float, asked: Asked, *, exact: bool) -> Span:
    if exact:
        return Span(min(time_s, asked.now_s - 0.01), min(time_s + 1, asked.now_s))
    return Span(time_s - AROUND_S, min(time_s + AROUND_S, asked.now_s))


def _is_mentioned(stamp: str, view: View) -> bool:
    """Whether the video itself speaks of this time, as a timetable does."""
    hits = [hit for track in ("speech", "text") for hit in view.search(track, stamp, limit=3)]
    alone = rf"(?<![\d:])0?{stamp.replace(':', '[:.]')}(?![\d:])"  # not part of a running clock
    return any(re.search(alone, hit.record.text) for hit in hits)


def _said(words: str, view: View, models: Models) -> Evidence | None:
    hits = [
        (h, track)
        for track in ("speech", "text")
        for h in calibrated(models, view.search(track, words, limit=3))
    ]
    if not hits:
        return None
    phrase = " ".join(terms(words))

    def fit(pair: tuple[Hit, str]) -> float:
        hit, track = pair
        exact = f" {phrase} " in f" {' '.join(terms(hit.record.text))} "
        return hit.score + 0.2 * exact + 0.15 * (track == "speech")

    hit, track = max(hits, key=fit)
    return Evidence.of(hit.record, track=track, score=0.5) if hit.score > SAID_SCORE else None


def _seen(thing: str, view: View, models: Models) -> Evidence | None:
    records = view.records(EMBEDDING)
    if not records:
        return None
    odds = models.match_odds(vectors(records) @ models.image_embedding.embed_texts([thing])[0])
    peak = int(odds.argmax())
    if (chance := to_score(float(odds[peak]))) < SEEN:
        return None
    span = _extent(records, _shots(records, models), odds, peak)
    return Evidence(
        start_s=span.start_s,
        end_s=span.end_s,
        frame_s=records[peak].start_s,
        track="frames",
        score=min(0.5, chance),
    )


def _extent(records: list[Record], shots: list[Span], odds: np.ndarray, peak: int) -> Span:
    """The scenes around the peak that still show the thing; in one long take, the frames."""
    starts_s = np.array([record.start_s for record in records])
    shot_of = np.searchsorted([shot.start_s for shot in shots], starts_s, "right") - 1
    shows = odds > odds[peak] - FADES
    own = shot_of == shot_of[peak]
    if shows[own].mean() > 0.25 or (len(shots) > 1 and np.ptp(starts_s[own]) < LONG_TAKE_S):
        shows = np.isin(shot_of, shot_of[shows])
    first = last = peak
    while first > 0 and shows[first - 1]:
        first -= 1
    while last + 1 < len(records) and shows[last + 1]:
        last += 1
    return Span(records[first].start_s, records[last].end_s)


def _beside(anchor: Span, plan: Plan, view: View, models: Models) -> Span | None:
    """What comes just after, or just before: the next sentence, or the next scene."""
    after = plan.when.kind == "after"
    side = Span(anchor.end_s, view.now_s) if after else Span(0.0, anchor.start_s)
    if plan.source == "words":
        parts = [
            r.span
            for r in view.records("speech", side)
            if not anchor.start_s <= sum(r.span) / 2 <= anchor.end_s
        ]
    else:
        parts = _scenes(view, models, side)
    if not parts:
        return None
    part = parts[0 if after else -1]
    limit = part if plan.goal == "scene" else side  # a detail may lie beyond the next cut
    if after:
        return Span(part.start_s, min(part.start_s + NEXT_S, limit.end_s))
    return Span(max(part.end_s - NEXT_S, limit.start_s), part.end_s)


def _shots(records: list[Record], models: Models) -> list[Span]:
    return scenes(records, models.scale("picture_likeness").apply) if records else []


def _scenes(view: View, models: Models, within: Span) -> list[Span]:
    parts = [
        Span(max(shot.start_s, within.start_s), min(shot.end_s, within.end_s))
        for shot in _shots(view.records(EMBEDDING, within), models)
    ]
    return [part for part in parts if part.end_s - part.start_s >= BRIEF_S] or parts
