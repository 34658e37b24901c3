"""Storing the chapters that a file carries. A file without any gets no track."""

from pathlib import Path

from scrubjay.index.store import Store
from scrubjay.ingest.recipes import EMBEDDER
from scrubjay.models.registry import Models
from scrubjay.tools.chapters.outline import TITLES

CHAPTERS_READ = "chapters_read"  # a fact, so that each file is looked into only once


def lacks_chapters(store: Store, models: Models) -> bool:
    track = store.tracks().get(TITLES)
    return not store.fact(CHAPTERS_READ) or bool(track and track.embedder != models.name(EMBEDDER))


def store_chapters(store: Store, path: Path, models: Models) -> bool:
    """Whether the file has any. The caller holds the writer's lock."""
    from scrubjay.media.chapters import read_chapters

    store.set_fact(CHAPTERS_READ, False)
    if records := read_chapters(path):
        store.start_track(TITLES, {"tool": "chapters"}, models.name(EMBEDDER))
        # The watermark stays at zero, since the furthest one says how much has been indexed.
        store.append(TITLES, records, models.embed_text, until_s=0.0, complete=True)
    store.set_fact(CHAPTERS_READ, True)
    return bool(records)
