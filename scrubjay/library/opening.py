"""Readying one video for a question: a file is indexed as far as needed, and a stream catches up."""

import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scrubjay.addresses import scheme
from scrubjay.clock import format_time, format_wall
from scrubjay.errors import InputError
from scrubjay.index import catalog
from scrubjay.index.listing import index_at
from scrubjay.index.retention import apply_retention
from scrubjay.index.video import VideoIndex
from scrubjay.ingest.files import Progress
from scrubjay.ingest.recipes import EMBEDDER
from scrubjay.ingest.streams import newest_s, require_same_embedder
from scrubjay.library.indexing import FIRST, Indexer
from scrubjay.library.scope import Period
from scrubjay.library.sources import is_folder, local_file
from scrubjay.models.registry import Models
from scrubjay.question import Asked, Candidate, Planned, Turn

NAMED_TIME_REACH_S = 15.0
STALE_S = 10.0
LONG_TO_SEE_S = 180.0

Opened = tuple[str, dict[str, Any], dict[str, str]]  # the key, fields of Asked, failed tools


def streams_among(videos: Sequence[str], home: Path) -> dict[str, VideoIndex]:
    apply_retention(home)
    keys = {video: key for video in videos if (key := catalog.known_stream(home, video))}
    return {video: VideoIndex.open(home, key) for video, key in keys.items()}


def is_one_video(turn: Turn, streams: dict[str, VideoIndex]) -> bool:
    undated = Period.of(turn.since, turn.until) == Period()
    return len(turn.videos) == 1 and undated and (bool(streams) or not is_folder(turn.videos[0]))


def open_video(
    turn: Turn, planned: Planned, candidate: Candidate, indexer: Indexer, progress: Progress
) -> tuple[Asked, dict[str, str]]:
    """The question as it is put to that video, and why any of its tools failed."""
    home, video = indexer.models.settings.home, candidate.video
    if key := catalog.known_stream(home, video):
        key, place, failures = _stream(video, key, turn.at_s, indexer.models)
    elif candidate.is_partial:
        key, failures = candidate.key, {}
        now_s = VideoIndex.open(home, key).end_s
        place = {"now_s": now_s, "live": False, "notes": [], "is_partial": True}
    else:
        path = local_file(video, home)
        video = str(path) if scheme(video) else video  # an address may hold a secret
        key, place, failures = _file(path, planned, turn.at_s, indexer, progress)
    now_s = min(place["now_s"], candidate.end_s)
    if now_s < place["now_s"]:  # "yesterday" is still counted from the real present
        place["behind_s"] = place.get("behind_s", 0.0) + place["now_s"] - now_s
    place |= {"from_s": candidate.start_s, "now_s": now_s}
    place["notes"] = [*place["notes"], *planned.notes]
    place |= {"question": planned.question, "options": turn.options, "history": turn.history}
    return Asked(video=video, key=key, **place), failures


def _file(
    path: Path, planned: Planned, at_s: float | None, indexer: Indexer, progress: Progress
) -> Opened:
    plan = planned.plan
    until_s, when = math.inf if at_s is None else at_s, plan.when
    names_a_time = when.kind == "clock" and not when.from_end and plan.goal == "scene"
    if (
        at_s is None
        and names_a_time
        and not planned.is_led
        and indexer.models.settings.method.locate
    ):
        until_s = when.end_s + NAMED_TIME_REACH_S
    is_speech_only = planned.may_need_only_speech and _is_long_to_see(path, until_s, indexer)
    indexed = indexer.one(path, progress, until_s=until_s, only=FIRST if is_speech_only else None)
    length_s = indexed.duration_s or math.inf
    if at_s is not None and at_s > math.ceil(min(length_s, 1e12)):
        raise InputError(
            f"The time {format_time(at_s)} is past the end of {path}, {format_time(length_s)}. "
            "Ask at an earlier time."
        )
    place = {"now_s": min(until_s, length_s), "live": at_s is not None, "notes": indexed.notes}
    return indexed.key, place | {"is_speech_only": is_speech_only}, indexed.failures


def _is_long_to_see(path: Path, until_s: float, indexer: Indexer) -> bool:
    """Whether so much of the picture is still to be indexed that it is worth trying without it."""
    settings = indexer.models.settings
    index = index_at(catalog.index_path(settings.home, catalog.file_key(settings.home, path)))
    if settings.archive or (index and index.is_whole):
        return False
    from scrubjay.media.container import probe

    seen_s = min((t.until_s for t in index.tracks.values()), default=0.0) if index else 0.0
    return min(probe(path) or 0.0, until_s) - seen_s > LONG_TO_SEE_S


def _stream(name: str, key: str, at_s: float | None, models: Models) -> Opened:
    with VideoIndex.open(models.settings.home, key).store() as store:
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
