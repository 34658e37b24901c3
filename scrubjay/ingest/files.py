"""Bringing a file's index up to date: only the tracks that are missing, partial or stale."""

import hashlib
import json
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from scrubjay.errors import MediaError, ScrubjayError
from scrubjay.index import catalog
from scrubjay.index.database import explained
from scrubjay.index.store import Store, Track
from scrubjay.ingest.run import CAPACITY, Run
from scrubjay.models.cast import Models
from scrubjay.tools.base import Tool

Progress = Callable[[float, float | None], None]  # seconds indexed, and the length if known
EMBEDDER = "text_embedding"


def quietly(done: float, total: float | None) -> None:
    """Progress that is not shown."""


@dataclass
class Indexed:
    """A video whose index is ready to be read."""

    key: str
    duration_s: float | None  # None if indexing stopped before the end, and no header says
    notes: list[str] = field(default_factory=list)  # damage in the file
    failures: dict[str, str] = field(default_factory=dict)  # by tool
    worked: list[str] = field(default_factory=list)  # the tracks that this call added to
    elapsed_s: dict[str, float] = field(default_factory=dict)  # until each stage ended
    records: dict[str, int] = field(default_factory=dict)  # by track, if any work was done


def recipes(tools: Sequence[Tool], models: Models, path: Path | None) -> dict[str, dict[str, Any]]:
    """By track. Each covers the track that it reads, so a change redoes what follows from it."""
    made: dict[str, dict[str, Any]] = {}
    for tool in tools:
        try:
            own = {"tool": tool.name, "version": tool.version, **tool.recipe(models, path)}
        except OSError as error:
            raise MediaError(f"Cannot read {error.filename}: {error.strerror}.") from error
        if upstream := made.get(tool.reads):
            own["reads"] = hashlib.sha256(json.dumps(upstream).encode()).hexdigest()[:12]
        made[tool.track] = json.loads(json.dumps(own))
    return made


def due_tools(
    tools: Sequence[Tool],
    tracks: Mapping[str, Track],
    models: Models,
    path: Path,
    until_s: float = math.inf,
) -> list[Tool]:
    """Those whose track is missing, stale, or not yet past `until_s`."""
    wanted, embedder = recipes(tools, models, path), models.name(EMBEDDER)
    return [
        tool
        for tool in tools
        if (track := tracks.get(tool.track)) is None
        or (track.recipe, track.embedder) != (wanted[tool.track], embedder)
        or not (track.complete or track.until_s > until_s)
    ]


def index_file(
    path: Path,
    tools: Sequence[Tool],
    models: Models,
    *,
    until_s: float = math.inf,
    only: Collection[str] | None = None,
    progress: Progress = quietly,
) -> Indexed:
    """`tools` are the observing ones, each after the one whose track it reads.

    With `only`, the other tracks are opened but left for later.
    """
    home, before = models.settings.home, catalog.stamp(path)
    key = catalog.file_key(home, path)
    index_path = catalog.index_path(home, key)
    if not index_path.exists():  # a file that is no video leaves nothing behind
        _probe(path)
    result = Indexed(key, None)
    with Store(index_path) as store:

        def due() -> list[Tool]:
            found = due_tools(tools, store.tracks(), models, path, until_s)
            return [tool for tool in found if only is None or tool.track in only]

        _note_place(store, home, path)
        # One process writes at a time. The others wait only until it has done what they need.
        lock = FileLock(index_path.with_name(catalog.WRITER_LOCK))
        while due() and not _take(lock):
            reached_s = min((track.until_s for track in store.tracks().values()), default=0)
            progress(reached_s, store.fact("header_s"))
        try:
            if lock.is_locked and (todo := due()):
                store.set_fact("header_s", _probe(path))
                _open_tracks(store, recipes(tools, models, path), models)
                _index(Run(store, models, path, until_s=until_s), path, todo, result, progress)
                if catalog.stamp(path) != before and catalog.file_key(home, path) != key:
                    for track in store.tracks():
                        store.drop_track(track)
                    raise MediaError(
                        f"{path} changed while it was being indexed. Wait until it is written, "
                        "or follow it with `scrubjay watch --follow`."
                    )
        finally:
            lock.release()
        result.duration_s = store.fact("duration_s", store.fact("header_s"))
        result.notes = store.fact("problems", [])
    return result


def _probe(path: Path) -> float | None:
    from scrubjay.media.container import probe

    return probe(path)


def _take(lock: FileLock) -> bool:
    with explained(Path(lock.lock_file)), suppress(Timeout):
        lock.acquire(timeout=0.25)
    return lock.is_locked


def _note_place(store: Store, home: Path, path: Path) -> None:
    """Records where the video is, unless it is still where it was last seen."""
    known = store.fact("path")
    if known == str(path.absolute()):
        return
    if known and store.path.parent.name in catalog.current_keys(home, [Path(known)], ()).values():
        return
    from scrubjay.media.dates import recorded_at

    with store.transaction():
        store.set_fact("path", str(path.absolute()))
        store.set_fact("recorded", recorded_at(path))


def _open_tracks(store: Store, wanted: dict[str, dict[str, Any]], models: Models) -> None:
    stored, embedder = store.tracks(), models.name(EMBEDDER)
    for name, recipe in wanted.items():
        track = stored.get(name)
        if track is None or track.recipe != recipe:
            store.start_track(name, recipe, embedder)
        elif track.embedder != embedder:
            store.embed_again(name, embedder, models.embed_text)


def _index(run: Run, path: Path, todo: list[Tool], result: Indexed, progress: Progress) -> None:
    from scrubjay.ingest.pipeline import run_pipeline
    from scrubjay.media.container import open_file
    from scrubjay.media.decode import Decoder

    store = run.store
    tracks = store.tracks()
    todo = [tool for tool in todo if not tracks[tool.track].complete]
    run.marks = {name: track.until_s for name, track in tracks.items()}
    run.whole = {name for name, track in tracks.items() if track.complete}
    starts_s = {tool.track: run.marks[tool.track] for tool in todo}
    length_s = store.fact("duration_s", store.fact("header_s"))
    goal_s = min(length_s, run.until_s) if length_s else None

    def report() -> None:
        marks = [goal_s if t in run.whole and goal_s else run.marks[t] for t in starts_s]
        progress(sum(min(m, goal_s or m) for m in marks) / max(len(marks), 1), goal_s)

    with open_file(path) as container:
        decodes = any(tool.reads in CAPACITY for tool in todo)
        decoder = Decoder(container, str(path)) if decodes else None
        if decoder:
            decoder.on_end = lambda: _record_end(store, decoder, path)
        run_pipeline(run, todo, decoder, starts_s, report)
    store.shrink()

    result.worked, result.elapsed_s, result.records = list(starts_s), run.elapsed_s, store.counts()
    for name, error in run.failures.items():
        if name == "source" or isinstance(error, ScrubjayError):
            raise error
    for tool in todo:
        if failure := run.failures.get(tool.track):
            result.failures[tool.name] = f"{type(failure).__name__}: {failure}"
        elif tool.track not in run.whole and run.marks[tool.track] <= run.until_s:
            result.failures[tool.name] = f"the {tool.reads} track that it reads failed"


def _record_end(store: Store, decoder: Any, path: Path) -> None:
    """Runs before any track can complete, so a whole index always knows its length and damage."""
    if decoder.nothing_decoded:
        raise MediaError(f"{path} is damaged: none of its picture or sound can be decoded.")
    store.set_fact("duration_s", decoder.end_s)
    store.set_fact("problems", list(dict.fromkeys(store.fact("problems", []) + decoder.problems)))
