"""The library's operations, kept in step with the archive and Chroma where those are set."""

import logging
import math
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from scrubjay.errors import StoreError
from scrubjay.index import catalog
from scrubjay.index.video import VideoIndex
from scrubjay.ingest.files import Indexed, Progress, quietly
from scrubjay.library.exact import Exact
from scrubjay.library.indexing import Indexer
from scrubjay.library.search import Finders
from scrubjay.models.registry import Models
from scrubjay.scale.archive import Archive
from scrubjay.scale.chroma import Mirror, archive_owner, home_owner
from scrubjay.settings import Settings

logger = logging.getLogger("scrubjay")


class SharingIndexer(Indexer):
    """Starts from the archive's index if it has one, and copies the result to Chroma."""

    def one(
        self,
        path: Path,
        progress: Progress = quietly,
        *,
        until_s: float = math.inf,
        only: Collection[str] | None = None,
    ) -> Indexed:
        settings = self.models.settings
        if settings.archive:
            key = catalog.file_key(settings.home, path)
            if not catalog.index_path(settings.home, key).exists():
                Archive(settings.archive).fetch(key, settings.home)
        indexed = super().one(path, progress, until_s=until_s, only=only)
        if settings.chroma_url and indexed.worked and only is None and until_s == math.inf:
            try:
                index_path = catalog.index_path(settings.home, indexed.key)
                Mirror(self.models).update(index_path, home_owner(settings.home))
            except StoreError as error:  # search reads the index itself until it is copied
                logger.warning("%s Run `scrubjay mirror` when it is back.", error)
        return indexed


def finders(models: Models) -> Finders:
    if models.settings.chroma_url:
        return Mirror(models).finders
    return lambda _, members: [Exact(members)]


@dataclass(frozen=True)
class SharedCopies:
    """A video's copy in Chroma, and in `archive` if one is given."""

    settings: Settings
    archive: Archive | None

    def key_of(self, video: str) -> str | None:
        return self.archive.receipt(video).get("key") if self.archive else None

    def remove(self, key: str, video: str, index: VideoIndex | None) -> bool:
        settings, archive, found = self.settings, self.archive, False
        if url := settings.chroma_url or (index and index.facts.get("mirror", [None])[0]):
            owners = [
                home_owner(settings.home),
                *([archive_owner(archive.address)] if archive else []),
            ]
            found = Mirror(Models(settings.but(chroma_url=url))).release(key, owners)
        return bool(archive and archive.remove(key, video)) or found
