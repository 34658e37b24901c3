"""Chooses the video to ask, and brings its index as far as the question needs."""

import math
import time
from pathlib import Path
from typing import Any

from langgraph.config import get_stream_writer
from langgraph.types import Overwrite

from scrubjay.clock import format_time, format_wall
from scrubjay.errors import InputError
from scrubjay.graph.across import shortlist
from scrubjay.graph.planner import plan_by_rules
from scrubjay.graph.state import Asked, AskState, Candidate, Context, Turn, Update
from scrubjay.index import catalog
from scrubjay.index.retention import apply_retention
from scrubjay.index.store import Store
from scrubjay.ingest.files import Progress
from scrubjay.ingest.recipes import EMBEDDER
from scrubjay.ingest.streams import newest_s, require_same_embedder
from scrubjay.library.scope import Period, named
from scrubjay.library.sources import is_folder, local_file, scheme

NAMED_TIME_REACH_S = 15.0
STALE_S = 10.0

Opened = tuple[str, dict[str, Any], dict[str, str]]  # the key, fields of Asked, failed tools


def ensure_index(state: AskState, context: Context) -> Update:
    turn, models = state["turn"], context.models
    if not models.settings.cache:
        models.forget()
    apply_retention(models.settings.home)
    period, first = Period.of(turn.since, turn.until), turn.videos[0]
    is_stream = catalog.known_stream(models.settings.home, first)
    if len(turn.videos) == 1 and period == Period() and (is_stream or not is_folder(first)):
        return _open(turn, Candidate(video=first), turn.question, context) | {"across": None}
    if turn.at_s is not None:
        raise InputError("`at` is a time in one video. Give one, and no dates.")
    across = shortlist(
        turn, named(turn.videos, period, context.indexer, streamed_progress()), models
    )
    return _open(turn, across.candidates[0], across.question, context) | {"across": across}


def next_video(state: AskState, context: Context) -> Update:
    across = state["across"]
    assert across is not None
    return _open(state["turn"], across.candidates[len(state["answers"])], across.question, context)


def _open(turn: Turn, candidate: Candidate, question: str, context: Context) -> Update:
    home, video = context.models.settings.home, candidate.video
    if key := catalog.known_stream(home, video):
        key, place, failures = _stream(video, key, turn.at_s, context)
    else:
        path = local_file(video, home)
        video = str(path) if scheme(video) else video  # an address may hold a secret
        key, place, failures = _file(path, question, turn.options, turn.at_s, context)
    place |= {"from_s": candidate.start_s, "now_s": min(place["now_s"], candidate.end_s)}
    asked = Asked(
        video=video, key=key, question=question, options=turn.options, history=turn.history, **place
    )
    # The next question, or the next video, must not inherit these.
    return {"asked": asked, "looks": 1, "found": Overwrite({}), "failures": Overwrite(failures)}


def streamed_progress() -> Progress:
    write = get_stream_writer()
    return lambda done_s, total_s: write({"indexed_s": done_s, "total_s": total_s})


def _file(
    path: Path, question: str, options: list[str], at_s: float | None, context: Context
) -> Opened:
    until_s = math.inf if at_s is None else at_s
    if at_s is None and context.method.locate:
        plan = plan_by_rules(question, options, [], live=False)
        if plan.when.kind == "clock" and not plan.when.from_end and plan.goal == "scene":
            until_s = plan.when.end_s + NAMED_TIME_REACH_S
    indexed = context.indexer.one(path, streamed_progress(), until_s=until_s)
    length_s = indexed.duration_s or math.inf
    if at_s is not None and at_s > math.ceil(min(length_s, 1e12)):
        raise InputError(
            f"The time {format_time(at_s)} is past the end of {path}, {format_time(length_s)}. "
            "Ask at an earlier time."
        )
    place = {"now_s": min(until_s, length_s), "live": at_s is not None, "notes": indexed.notes}
    return indexed.key, place, indexed.failures


def _stream(name: str, key: str, at_s: float | None, context: Context) -> Opened:
    models = context.models
    with Store(catalog.index_path(models.settings.home, key)) as store:
        require_same_embedder(store, models, name)
        now_s, origin = newest_s(store), store.fact("origin")
        tracks, failures = store.tracks(), store.fact("failures", {})
        for track in tracks.values():
            if track.embedder != models.name(EMBEDDER):
                raise InputError(
                    f"The stream {name} was indexed with {track.embedder}. "
                    "Set text_embedding_model to that."
                )
    if at_s is not None and at_s > now_s:
        raise InputError(
            f"The time {format_time(at_s)} is past the stream's end, {format_time(now_s)}."
        )
    notes, behind_s = [], 0.0
    if at_s is None and origin is not None and time.time() - origin - now_s > STALE_S:
        behind_s = time.time() - origin - now_s
        last = format_wall(origin + now_s)
        notes.append(f"The stream is not being received; its newest frame is from {last}.")
    place = {"now_s": now_s if at_s is None else at_s, "origin": origin, "notes": notes}
    return key, place | {"live": True, "stream": True, "behind_s": behind_s}, failures
