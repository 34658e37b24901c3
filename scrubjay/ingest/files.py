"""Bringing a file's index up to date: only the tracks that are missing, partial or stale."""

import math
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from scrubjay.errors import MediaError, ScrubjayError
from scrubjay.index import catalog
from scrubjay.index.database import explained
from scrubjay.index.retention import apply_retention
from scrubjay.index.store import Store, Track
from scrubjay.ingest.chapters import CHAPTERS_READ, lacks_chapters, store_chapters
from scrubjay.ingest.recipes import EMBEDDER, Recipe, due_tools, recipes, record_revisions
from scrubjay.ingest.run import CAPACITY, Run
from scrubjay.models.registry import Models
from scrubjay.tooling.base import Tool
from scrubjay.tools.chapters.outline import TITLES

Progress = Callable[[float, float | None], None]  # seconds indexed, and the length if known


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
    apply_retention(home)
    key = _key(path, tools, models)
    index_path = catalog.index_path(home, key)
    if not index_path.exists():  # a file that is no video leaves nothing behind
        _probe(path)
    result = Indexed(key, None)
    with Store(index_path, create=True) as store:

        def due() -> list[Tool]:
            found = due_tools(tools, store.tracks(), models, path, until_s)
            return [tool for tool in found if only is None or tool.track in only]

        _note_place(store, home, path)
        # One process writes at a time. The others wait only until it has done what they need.
        lock = FileLock(index_path.with_name(catalog.WRITER_LOCK))
        while due() and not _take(lock):
            marks_s = [track.until_s for track in store.tracks().values() if track.name != TITLES]
            progress(min(marks_s, default=0), store.fact("header_s"))
        try:
            if lock.is_locked and (todo := due()):
                store.set_fact("header_s", _probe(path))
                wanted = recipes(tools, models, path, store.tracks())
                replaced = _open_tracks(store, wanted, todo, models)
                _add_chapters(store, path, models, result)
                # A replacement goes as far as the track that it replaces, or some would be lost.
                reach_s = max([until_s, *map(_reach_s, replaced)])
                _index(Run(store, models, path, until_s=reach_s), path, todo, result, progress)
                if catalog.stamp(path) != before and catalog.file_key(home, path) != key:
                    for track in result.worked:
                        store.drop_track(track)
                    store.set_fact(CHAPTERS_READ, False)
                    raise MediaError(
                        f"{path} changed while it was being indexed. Wait until it is written, "
                        "or follow it with `scrubjay watch --follow`."
                    )
                drafts = store.tracks()
                store.adopt(t.name for t in replaced if _reach_s(drafts[t.name]) >= _reach_s(t))
                record_revisions(store, result.worked)
                store.shrink()
                result.records = store.counts()
            elif lacks_chapters(store, models) and (lock.is_locked or _take(lock)):
                _add_chapters(store, path, models, result)
        finally:
            lock.release()
        result.duration_s = store.fact("duration_s", store.fact("header_s"))
        result.notes = store.fact("problems", [])
    return result


def _add_chapters(store: Store, path: Path, models: Models, result: Indexed) -> None:
    if lacks_chapters(store, models) and store_chapters(store, path, models):
        result.worked.append(TITLES)
        result.records = store.counts()


def _probe(path: Path) -> float | None:
    from scrubjay.media.container import probe

    return probe(path)


def _take(lock: FileLock) -> bool:
    with explained(Path(lock.lock_file)), suppress(Timeout):
        lock.acquire(timeout=0.25)
    return lock.is_locked


def _key(path: Path, tools: Sequence[Tool], models: Models) -> str:
    """Copies of a video share an index, until one needs other tracks than the first does."""
    home = models.settings.home
    key = catalog.file_key(home, path)
    if not (shared_path := catalog.index_path(home, key)).exists():
        return key
    with Store(shared_path) as shared:
        first = _other_copy(shared, home, path)
        if first is None or recipes(tools, models, first) == recipes(tools, models, path):
            return key
        key = catalog.copy_key(key, path)
        with Store(catalog.index_path(home, key), create=True) as own:
            if not own.tracks():
                own.copy_from(shared)  # so that only the tracks that differ are made again
    catalog.assign_key(home, path, key)
    return key


def _other_copy(store: Store, home: Path, path: Path) -> Path | None:
    """Where the index says that its video is, if that is elsewhere and still true."""
    known = Path(store.fact("path", path.absolute()))
    if known == path.absolute():
        return None
    is_there = catalog.current_keys(home, [known], [known]).get(known) == store.path.parent.name
    return known if is_there else None


def _note_place(store: Store, home: Path, path: Path) -> None:
    """Records where the video is, unless it is still where it was last seen."""
    if store.fact("path") == str(path.absolute()) or _other_copy(store, home, path):
        return
    from scrubjay.media.dates import recorded_at

    with store.transaction():
        store.set_fact("path", str(path.absolute()))
        store.set_fact("recorded", recorded_at(path))


def _open_tracks(
    store: Store, wanted: dict[str, Recipe], todo: list[Tool], models: Models
) -> list[Track]:
    """Returns the stale tracks. Each stays as it is while a draft is built beside it."""
    stored, embedder, replaced = store.tracks(), models.name(EMBEDDER), []
    for name, recipe in wanted.items():
        track = stored.get(name)
        if track is None or (track.recipe != recipe and not _reach_s(track)):
            store.start_track(name, recipe, embedder)
        elif track.recipe == recipe:
            store.drop_draft(name)
            if track.embedder != embedder:
                store.embed_again(name, embedder, models.embed_text)
        elif any(tool.track == name for tool in todo):
            store.start_draft(name, recipe, embedder)
            replaced.append(track)
    return replaced


def _reach_s(track: Track) -> float:
    return math.inf if track.complete else track.until_s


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

    result.worked, result.elapsed_s = [*result.worked, *starts_s], run.elapsed_s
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
