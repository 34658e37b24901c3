"""Where a video's chapters begin: where its picture or its subject changes the most."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from scrubjay.algorithms.partition import Doubles, partition, scatter
from scrubjay.index.view import View
from scrubjay.models.registry import Models
from scrubjay.records import Floats, Record, Span, vectors
from scrubjay.tools.embedding import EMBEDDING
from scrubjay.tools.events import EVENTS

MAX_PLACES = 1500  # that a chapter may begin at; the work grows with their square
# What a chapter must explain, in seconds times squared distance. Longer videos get longer ones.
LEAST_PENALTY, PENALTY_PER_ROOT_S = 2.0, 0.125
SENTENCE_S = 4.0  # the most that one sentence weighs, or a long one would be a chapter alone
PAUSE_S = 3.0  # a sentence that starts this near a cut begins no chapter of its own
TOPIC_SHARE = 0.6  # sentences on one subject differ more than frames of one scene do
TOPIC_TRACKS = ("speech", "caption")
TITLES = "chapter_titles"  # the track of the chapters that a file carries
SLIVER_S = 1.0  # of a chapter, at the edge of a period


def authored(view: View, span: Span) -> dict[Span, str]:
    """The file's own chapters within a span, with their titles."""
    if not view.latest(TITLES):
        return {}
    titles = {span.start_s: ""}
    for record in view.records(TITLES, span):
        if record.start_s < span.start_s + SLIVER_S:
            titles[span.start_s] = record.text
        elif record.start_s < span.end_s - SLIVER_S:
            titles[record.start_s] = record.text
    return {Span(*edges): titles[edges[0]] for edges in pairwise([*titles, span.end_s])}


def outline(view: View, models: Models, span: Span) -> list[Span]:
    places_s = _places(view, span)
    edges_s = np.array([*places_s, span.end_s])
    costs = np.zeros((len(edges_s), len(edges_s)))
    # A squared distance is twice the fall in cosine, so a likeness's unit scales it too.
    if pictures := view.records(EMBEDDING, span):
        costs += scatter(*_shown(pictures, edges_s)) / models.scale("picture_likeness").unit
    for track in TOPIC_TRACKS:
        if told := [record for record in view.records(track, span) if record.text]:
            share = TOPIC_SHARE / models.scale("text_likeness").unit
            costs += share * scatter(*_told(told, view.text_vectors(told, track), edges_s))
    penalty = max(LEAST_PENALTY, PENALTY_PER_ROOT_S * math.sqrt(span.end_s - span.start_s))
    starts_s = [places_s[i] for i in partition(costs, penalty)]
    return [Span(*edges) for edges in pairwise([*starts_s, span.end_s])]


def _places(view: View, span: Span) -> list[float]:
    """The cuts, and away from those, the starts of sentences."""
    events = view.records(EVENTS, span)
    opened_s = [e.start_s for e in events if e.data["opened"] == "boundary"]
    cuts_s = np.array(sorted({span.start_s, *(t for t in opened_s if t > span.start_s)}))
    said_s = np.array([r.start_s for r in view.records("speech", span)] or [0.0])
    near = np.searchsorted(cuts_s, said_s + PAUSE_S) > np.searchsorted(cuts_s, said_s - PAUSE_S)
    said_s = said_s[~near & (said_s > span.start_s)]
    thinned = [times[:: 1 + 2 * len(times) // MAX_PLACES] for times in (cuts_s, said_s)]
    return np.unique(np.concatenate(thinned)).tolist()


def _shown(pictures: Sequence[Record], edges_s: Doubles) -> tuple[Doubles, Doubles]:
    """Between each two edges, the sum of the pictures, each weighed by its time on screen."""
    starts_s = np.array([picture.start_s for picture in pictures])
    every_s = np.unique(np.clip([*starts_s, *edges_s], edges_s[0], edges_s[-1]))
    showing = np.maximum(np.searchsorted(starts_s, every_s[:-1], "right") - 1, 0)
    return _summed(vectors(list(pictures))[showing], np.diff(every_s), every_s[:-1], edges_s)


def _told(told: Sequence[Record], meanings: Floats, edges_s: Doubles) -> tuple[Doubles, Doubles]:
    spans = np.array([record.span for record in told])
    weights = np.minimum(spans[:, 1] - spans[:, 0], SENTENCE_S)
    return _summed(meanings, weights, spans.mean(axis=1), edges_s)


def _summed(
    items: Floats, weights: Doubles, times_s: Doubles, edges_s: Doubles
) -> tuple[Doubles, Doubles]:
    count = len(edges_s) - 1
    owners = np.clip(np.searchsorted(edges_s, times_s, "right") - 1, 0, count - 1)
    sums = np.zeros((count, items.shape[1]))
    np.add.at(sums, owners, items * weights[:, None])
    return sums, np.bincount(owners, weights, count).astype(np.float64)
