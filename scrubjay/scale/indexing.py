"""A batch of videos, indexed by workers and published whole."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from scrubjay.addresses import scheme, shown
from scrubjay.index import catalog
from scrubjay.index.database import explained
from scrubjay.index.listing import index_at
from scrubjay.ingest.files import Indexed
from scrubjay.ingest.recipes import EMBEDDER, due_tools, recipes
from scrubjay.library.indexing import BatchProgress, Indexer, Outcome
from scrubjay.library.sources import WEB, local_file
from scrubjay.library.stores import opened, versions
from scrubjay.models.registry import Models
from scrubjay.scale.archive import Archive
from scrubjay.scale.chroma import Mirror, archive_owner, home_owner
from scrubjay.scale.pool import spread
from scrubjay.scale.scratch_home import publish, scratch_home
from scrubjay.scale.sharing import SharingIndexer
from scrubjay.settings import Settings
from scrubjay.toolbox import Tools


def index_on(
    address: str, videos: Sequence[str], settings: Settings, tools: Tools, progress: BatchProgress
) -> Iterator[Outcome]:
    """Each index also comes to this home, unless an archive holds it and Chroma searches it."""
    home, indexer = settings.home, SharingIndexer.under(settings, tools)
    videos = [video if scheme(video) else str(Path(video).absolute()) for video in videos]
    todo = []
    keys = {} if settings.archive else catalog.current_keys(home, map(Path, videos), ())
    for video in videos:
        index = index_at(catalog.index_path(home, keys.get(Path(video), "none")))
        if index and not due_tools(indexer.tools, index.tracks, indexer.models, Path(video)):
            yield Outcome(video, Indexed(index.key, index.end_s, index.problems))
        else:
            todo.append(video)
    with ExitStack() as stack:
        with explained(home):
            home.mkdir(parents=True, exist_ok=True, mode=0o700)
            shared = settings.archive or stack.enter_context(TemporaryDirectory(dir=home))
        owner = archive_owner(settings.archive) if settings.archive else home_owner(home)
        archive, job = Archive(shared), partial(_index, tools=tools, owner=owner)
        progress("Indexing on the cluster", 0, len(todo))
        results = spread(address, job, todo, settings.model_copy(update={"archive": shared}))
        for done, (video, indexed, cause) in enumerate(results, 1):
            if indexed and not (settings.archive and settings.chroma_url):
                cause = _bring_home(video, indexed, archive, settings)
            progress("Indexing on the cluster", done, len(todo))
            yield Outcome(shown(video), None if cause else indexed, cause)


def _bring_home(video: str, indexed: Indexed, archive: Archive, settings: Settings) -> str:
    here = index_at(catalog.index_path(settings.home, indexed.key))
    wanted = indexed.worked or not (here and here.is_whole)
    if wanted and not archive.fetch(indexed.key, settings.home):
        return f"The workers do not share {archive.address}. Set archive to a place that they do."
    if not settings.archive:
        catalog.current_keys(
            settings.home, [Path(video)], [Path(video)]
        )  # for a rerun to know it by
    return ""


def _index(video: str, settings: Settings, tools: Tools, owner: str) -> Indexed:
    """Runs on a worker. The receipt comes last, so a death at any point only repeats work."""
    archive = Archive(settings.archive or "")
    with scratch_home(settings) as own:
        indexer = SharingIndexer.under(own, tools)
        version = _version(video, indexer, settings.chroma_url)
        if (receipt := archive.receipt(video)).get("version") == version:
            return Indexed(receipt["key"], receipt["duration_s"], receipt["notes"])
        indexed = indexer.whole(local_file(video, own.home))
        path = publish(indexed.key, shown(video), own)
        if settings.chroma_url:
            Mirror(Models(settings)).update(path, owner)
        archive.leave_receipt(video, asdict(indexed) | {"version": version})
        return indexed


def _version(video: str, indexer: Indexer, chroma_url: str | None) -> str:
    """Changes when the video, its subtitles or the way to index it does."""
    files = {}
    if scheme(video) not in WEB:
        if not scheme(video):
            catalog.stamp(Path(video))
        with opened(video) as (store, path):
            files = versions(store, path)
    models = indexer.models
    described = [files, recipes(indexer.tools, models, None), models.name(EMBEDDER), chroma_url]
    return hashlib.sha256(json.dumps(described).encode()).hexdigest()
