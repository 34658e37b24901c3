"""Chooses the few frames to look at, in the way that the plan asks."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import SupportsFloat

import numpy as np

from scrubjay.algorithms import selection
from scrubjay.algorithms.appearances import MATCH_MARGIN, each_appearance, one_appearance
from scrubjay.evidence import Evidence, to_log_odds, to_score
from scrubjay.index.view import FRAMES
from scrubjay.records import Floats, Record, Span, vectors
from scrubjay.tooling.base import Inquiry, Tool
from scrubjay.tooling.confirm import shows
from scrubjay.tools.embedding import EMBEDDING
from scrubjay.tools.events import EVENTS
from scrubjay.tools.ranker import frame_evidence

MARGIN = 1.0  # in log-odds: a frame this far behind the best is irrelevant
CLEAR_MATCH = 0.3392  # a probability
VISION_SHARE = 2 / 3  # of the vision model's log-odds, added to a weak match's
RIVALS, SAME_SCENE = 3, 0.8
LISTED = 12  # scenes looked at for a list of things that are seen
RECENCY = 0.5  # on a stream, the log-odds that the newest frame gains over one long past
RECENT_S = 10.0
SPARE = 2  # frames beyond those shown to the vision model, which the cheaper checks use
BURST_S = 2.0  # each side of the best moment
MAX_COVERED = 1500  # embeddings compared pair by pair
MOMENT_S = 1.0
UNRANKED = 0.3  # the score of a frame that nothing has compared with the question


class Windows(Tool):
    name = "windows"
    description = "Chooses the frames to look at. Needed whenever the answer may be seen."
    after = ("ranker",)
    narrows = True
    track = FRAMES

    def gather(self, inquiry: Inquiry) -> list[Evidence]:
        count = inquiry.method.frames or inquiry.models.profile.frames
        ranked = [e for e in inquiry.upstream.get("ranker", ()) if e.frame_s is not None]
        span = Span(inquiry.span.start_s, min(inquiry.span.end_s, inquiry.view.now_s))
        match inquiry.method.selection:
            case "uniform":
                return _at_times(inquiry, _evenly(span, count))
            case "last":
                return _at_times(inquiry, span.end_s - np.arange(count))
            case "event":
                closed = inquiry.view.latest(EVENTS)
                event = Span(closed.end_s if closed else 0.0, span.end_s)
                event = closed.span if closed and event.start_s == event.end_s else event
                return _at_times(inquiry, np.linspace(*event, count))
            case "windows":
                return _as_published(inquiry, ranked, span, count)
        chosen = _by_plan(inquiry, ranked, span, count)
        if (
            inquiry.live
            and inquiry.plan.when.kind in ("any", "now")
            and inquiry.plan.goal == "fact"
        ):
            chosen += _newest(inquiry, chosen)
        return chosen


def _by_plan(inquiry: Inquiry, ranked: list[Evidence], span: Span, count: int) -> list[Evidence]:
    plan = inquiry.plan
    if plan.when.kind == "now" and plan.look != "motion":
        return _at_times(inquiry, [t for t in span.end_s - np.arange(count) if t >= span.start_s])
    if plan.goal == "list":
        return _unlike(inquiry, ranked, LISTED)
    if plan.look in ("coverage", "unusual") or not ranked:
        return _overview(inquiry, span, count)
    chosen: list[Evidence] = []
    for _, group in groupby(sorted(ranked, key=lambda e: e.query), key=lambda e: e.query):
        frames = list(group)
        if plan.look == "all":
            chosen += each_appearance(plan, frames)
        elif plan.look == "motion":
            best = max(frames, key=lambda e: e.score)
            middle_s = span.end_s if plan.when.kind == "now" else best.start_s + MOMENT_S / 2
            burst = Span(max(span.start_s, middle_s - BURST_S), min(span.end_s, middle_s + BURST_S))
            chosen += _at_times(inquiry, np.linspace(*burst, count + 1), best.score)
        else:
            if plan.look != "best" or plan.goal == "time":
                frames = one_appearance(plan, frames)
            if len(plan.queries) > 1:
                chosen.append(_confirmed(inquiry, frames))
            else:
                chosen += _best(inquiry, frames, count + (0 if plan.objects else SPARE))
    return chosen


def _best(inquiry: Inquiry, frames: list[Evidence], count: int) -> list[Evidence]:
    odds = np.array([to_log_odds(frame.score) for frame in frames], np.float32)
    if inquiry.live and inquiry.plan.when.kind == "any":
        ages_s = inquiry.view.now_s - np.array([frame.end_s for frame in frames])
        odds += 2 * inquiry.plan.urgency * RECENCY * np.exp(-ages_s / RECENT_S)
    chosen = selection.relevant(odds, _features(inquiry, frames), count, MARGIN)
    return [_ranked(frames[i], place) for place, i in enumerate(chosen)]


def _confirmed(inquiry: Inquiry, frames: list[Evidence]) -> Evidence:
    """The one frame for a query. If its match is weak, the vision model weighs the best few."""
    best = max(frames, key=lambda e: e.score)
    if best.score > CLEAR_MATCH or not inquiry.method.second_look:
        return best
    close = [e for e in frames if to_log_odds(e.score) > to_log_odds(best.score) - MATCH_MARGIN]

    def weighed(frame: Evidence) -> Evidence:
        thing = inquiry.plan.queries[frame.query]
        odds = to_log_odds(shows(inquiry.view, inquiry.models, frame.frame_s or 0.0, thing))
        return frame.but(score=to_score(to_log_odds(frame.score) + VISION_SHARE * odds))

    return max(map(weighed, _unlike(inquiry, close, RIVALS)), key=lambda e: e.score)


def _unlike(inquiry: Inquiry, frames: list[Evidence], count: int) -> list[Evidence]:
    """The best frames that are each of a different scene."""
    if not (frames := sorted(frames, key=lambda e: -e.score)):
        return []
    features, chosen = _features(inquiry, frames), [0]
    likeness = inquiry.models.scale("picture_likeness").apply
    for i in range(1, len(frames)):
        if len(chosen) < count and likeness(features[chosen] @ features[i]).max() < SAME_SCENE:
            chosen.append(i)
    return [frames[i] for i in chosen]


def _newest(inquiry: Inquiry, chosen: list[Evidence]) -> list[Evidence]:
    """The present is always among the frames, though behind better matches from the past."""
    if any(frame.end_s >= inquiry.view.now_s for frame in chosen):
        return []
    score = min((frame.score for frame in chosen), default=1.0) / 2
    newest = _at_times(inquiry, [inquiry.view.now_s], score)
    return [frame.but(is_newest=True) for frame in newest]


def _as_published(
    inquiry: Inquiry, frames: list[Evidence], span: Span, count: int
) -> list[Evidence]:
    if not frames:
        return []
    edges_s = np.linspace(*span, count + 1).tolist()[1:-1]
    frames = [part for frame in frames if frame.query == 0 for part in _split(frame, edges_s)]
    windows = selection.cut_windows(np.array([f.start_s for f in frames], np.float32), span, count)
    traverse = selection.newest_first if inquiry.live else selection.anchor_and_neighbours
    relevance = np.array([frame.score for frame in frames], np.float32)
    chosen = traverse(windows, relevance, _features(inquiry, frames))
    return [_ranked(frames[i], place) for place, i in enumerate(chosen)]


def _split(frame: Evidence, edges_s: list[float]) -> Iterator[Evidence]:
    """A picture that stays up is a candidate in every window that it reaches."""
    inside = [edge_s + 1e-3 for edge_s in edges_s if frame.start_s < edge_s < frame.end_s]
    for start_s, end_s in pairwise([frame.start_s, *inside, frame.end_s]):
        yield frame.model_copy(update={"start_s": start_s, "end_s": end_s, "frame_s": start_s})


def _overview(inquiry: Inquiry, span: Span, count: int) -> list[Evidence]:
    records = inquiry.view.records(EMBEDDING, inquiry.span)
    if not records:
        return _at_times(inquiry, _evenly(span, count))
    frames = [frame_evidence(inquiry, record, score=UNRANKED) for record in records]
    stride = -(-len(records) // MAX_COVERED)
    lengths_s = np.array([frame.end_s - frame.start_s + 0.01 for frame in frames], np.float32)
    weights = np.add.reduceat(lengths_s, range(0, len(frames), stride))
    features, look = vectors(records[::stride]), inquiry.plan.look
    if look == "unusual":
        unit = inquiry.models.scale("picture_likeness").unit
        chosen = selection.unusual(features, weights, count, unit)
    else:
        chosen = selection.spread(features, weights, 2 * count if look == "coverage" else count)
    return [_ranked(frames[i * stride], place) for place, i in enumerate(chosen)]


def _ranked(frame: Evidence, place: int) -> Evidence:
    return frame.but(rank=place, features=[])


def _evenly(span: Span, count: int) -> Floats:
    return np.linspace(*span, 2 * count + 1, dtype=np.float32)[1::2]


def _at_times(
    inquiry: Inquiry, times_s: Iterable[SupportsFloat], score: float = 1.0
) -> list[Evidence]:
    """The frame on screen at each time, once each."""
    chosen: dict[float, Evidence] = {}
    for time_s in map(float, times_s):
        if record := inquiry.view.record_at(FRAMES, time_s):
            near = Record(
                max(record.start_s, time_s - MOMENT_S), min(record.end_s, time_s + MOMENT_S)
            )
            published = inquiry.method.selection != "relevant"  # those look again at a still frame
            frame = _ranked(frame_evidence(inquiry, near, score=score), len(chosen))
            chosen.setdefault(time_s if published else record.start_s, frame)
    return list(chosen.values())


def _features(inquiry: Inquiry, frames: Sequence[Evidence]) -> Floats:
    """What diversity is measured on: the scorer's own view of each frame."""
    if all(frame.features for frame in frames):
        return np.array([frame.features for frame in frames], np.float32)
    records = [inquiry.view.record_at(EMBEDDING, frame.frame_s or 0.0) for frame in frames]
    known = [record.vector if record else None for record in records]
    blank = np.zeros_like(next((v for v in known if v is not None), np.zeros(1, np.float32)))
    return np.stack([blank if vector is None else vector for vector in known])
