"""Moments from across the library, by words or by look, on one scale."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress, groupby

import numpy as np

from scrubjay.algorithms.appearances import DIP_S
from scrubjay.evidence import Citation, Evidence, to_score
from scrubjay.index import catalog
from scrubjay.index.citations import cite
from scrubjay.index.listing import index_at
from scrubjay.index.text_search import query_words
from scrubjay.index.view import FRAMES
from scrubjay.library.matches import KINDS, Finder, Kind, Match, is_comparable, model_of
from scrubjay.library.scope import Member, Scope
from scrubjay.models.registry import Models
from scrubjay.text import terms
from scrubjay.tooling.retrieval import judged, lines_around
from scrubjay.tools.sightings.reading import SIGHTINGS

JUDGED = 16  # the fewest passages that the cross-encoder sees
FRAMES_PER_MOMENT = 30  # one showing has many frames that match
MAX_WORDS = 32
LOOK_MARGIN = 2.0  # in log-odds: a frame this far behind the best shows something else
UNJUDGED = 0.15  # off the likeness of a passage that the cross-encoder cannot read
FAR_BEHIND = 0.5  # of the best score
RELEVANT = {"words": 0.33, "look": 0.25}

Scored = tuple[float, Match]
Finders = Callable[[Scope, Sequence[Member]], list[Finder]]  # where those videos are searched


def search(
    query: str,
    scope: Scope,
    models: Models,
    finders: Finders,
    *,
    kinds: Sequence[Kind] = KINDS,
    limit: int = 10,
) -> list[Citation]:
    """Best first, and none that is irrelevant."""
    kept: list[Scored] = []
    for score, match in ranked(dict.fromkeys(kinds, query), scope, models, finders, limit):
        least = RELEVANT["look" if match.track == FRAMES else "words"]
        least = max(least, FAR_BEHIND * kept[0][0]) if kept else least
        if score > least and not any(_repeats(match, other) for _, other in kept):
            kept.append((score, match))
    home = models.settings.home
    return [
        citation
        for score, match in kept[:limit]
        for citation in cite(
            [as_evidence(match, score)], match.video, index_at(catalog.index_path(home, match.key))
        )
    ]


def ranked(
    queries: dict[Kind, str], scope: Scope, models: Models, finders: Finders, limit: int
) -> list[Scored]:
    scored: list[Scored] = []
    for kind, query in queries.items():
        own = finders(scope, comparable(kind, scope, models))
        scored += (_by_words if kind == "words" else _by_look)(query, own, models, limit)
    return sorted(scored, key=lambda pair: (-pair[0], pair[1]))


def comparable(kind: Kind, scope: Scope, models: Models) -> list[Member]:
    model = model_of(kind, models)
    members = [m for m in scope.members if is_comparable(m.index, kind, model)]
    if others := len(scope.members) - len(members):
        scope.notes.append(
            f"{others} videos were indexed with another model, and are not searched by {kind}. "
            "Run `scrubjay index` on them."
        )
    return members


def _by_words(query: str, finders: list[Finder], models: Models, limit: int) -> list[Scored]:
    vector, count = models.embed_text([query])[0], max(JUDGED, limit + limit // 2)
    words = (query_words(query) or terms(query))[:MAX_WORDS]
    matches = [m for finder in finders for m in finder.find("words", vector, words, 3 * count)]
    likeness = models.scale("text_likeness").apply
    matches = [match._replace(similarity=likeness(match.similarity)) for match in matches]
    matches.sort(key=lambda match: (-(match.similarity + match.overlap), match))
    # A slide that stays up beside a clock is one moment, however many records it makes.
    distinct: dict[tuple[object, ...], tuple[Match, str]] = {}
    for match in matches:
        passage = lines_around(match.text, query) if match.track == "text" else match.text
        when = None if match.track == "text" else match.start_s
        distinct.setdefault((match.key, match.track, when, passage), (match, passage))
    chosen = list(distinct.values())[:count]
    scores = judged(
        models,
        query,
        [(passage, m.language, (m.similarity + m.overlap) / 2) for m, passage in chosen],
    )
    return [
        (max(match.similarity - UNJUDGED if score is None else score, match.overlap * 0.6), match)
        for (match, _), score in zip(chosen, scores, strict=True)
    ]


def _by_look(query: str, finders: list[Finder], models: Models, limit: int) -> list[Scored]:
    vector, count = models.image_embedding.embed_texts([query])[0], FRAMES_PER_MOMENT * limit
    frames = [match for finder in finders for match in finder.find("look", vector, (), count)]
    cosines = np.array([frame.similarity for frame in frames], np.float32)
    odds = models.match_odds(cosines, "search_match")
    scored = [(to_score(float(o)), f) for o, f in zip(odds, frames, strict=True)]
    close = odds > odds.max(initial=-np.inf) - LOOK_MARGIN
    return list(_best_of_each_run(list(compress(scored, close))))


def _best_of_each_run(frames: list[Scored]) -> Iterator[Scored]:
    frames.sort(key=lambda pair: (pair[1].key, pair[1].start_s))
    for _, own in groupby(frames, key=lambda pair: pair[1].key):
        runs: list[list[Scored]] = []
        for pair in own:
            if not runs or pair[1].start_s > runs[-1][-1][1].end_s + DIP_S:
                runs.append([])
            runs[-1].append(pair)
        for run in runs:
            score, best = max(run)
            if best.track == SIGHTINGS:  # at its start, it is only coming into view
                best = best._replace(start_s=(best.start_s + best.end_s) / 2)
            yield score, best._replace(track=FRAMES)


def _repeats(match: Match, other: Match) -> bool:
    """A slide is found both by its text and by its look."""
    tracks = {match.track, other.track}
    overlaps = match.start_s < other.end_s and other.start_s < match.end_s
    return match.key == other.key and overlaps and tracks == {FRAMES, "text"}


def as_evidence(match: Match, score: float) -> Evidence:
    frame_s = match.start_s if match.track == FRAMES else None
    fields = {name: getattr(match, name) for name in ("start_s", "end_s", "track", "text")}
    return Evidence(**fields, score=score, frame_s=frame_s)
