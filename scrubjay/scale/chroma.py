"""A copy of the library's vectors on a Chroma server, for more than fits in memory.

The indexes stay the truth. A video's marker is written after its records, so a copy that was cut
short is made again. The marker also names the video's owners: the homes and archives that hold it.
A video leaves the server only with its last owner, so several libraries can share one.
"""

import hashlib
import json
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from urllib.parse import urlsplit

import numpy as np

from scrubjay.errors import InputError, StoreError
from scrubjay.extras import require
from scrubjay.index import catalog
from scrubjay.index.listing import index_at, indexes
from scrubjay.index.store import Store
from scrubjay.index.text_search import Texts
from scrubjay.index.video import VideoIndex
from scrubjay.ingest.files import Progress
from scrubjay.library.exact import Exact
from scrubjay.library.matches import (
    KINDS,
    Finder,
    Kind,
    Match,
    Table,
    is_comparable,
    model_of,
)
from scrubjay.library.scope import Member, Period, Scope
from scrubjay.models.registry import Models
from scrubjay.records import Floats
from scrubjay.scale.archive import Archive
from scrubjay.text import rarity

T = TypeVar("T")

PREFIX, MARKERS = "scrubjay-", "scrubjay-videos"
BATCH = 2000
# Queries are texts and records may be pictures, which makes the graph harder to search than usual.
GRAPH = {"space": "ip", "max_neighbors": 32, "ef_construction": 128, "ef_search": 800}
RETRY_AFTER_S = (0.5, 1, 2, 4, 8)  # long enough for a server to restart
RARE_WORDS, RARE = 3, 50  # a word that no more records have is also looked up as it stands
_OWNER = "owner-"


def home_owner(home: Path) -> str:
    return f"{_OWNER}home-{catalog.identity(home)}"


def archive_owner(address: str) -> str:
    return f"{_OWNER}archive-{hashlib.sha256(address.rstrip('/').encode()).hexdigest()[:16]}"


class Mirror:
    def __init__(self, models: Models) -> None:
        if not (url := models.settings.chroma_url):
            raise InputError("Set chroma_url to a Chroma server, such as http://localhost:8000.")
        self._models, self._url = models, url
        self._connect = partial(_client, url, models.settings.timeout_s)

    def update(self, index_path: Path, owner: str) -> bool:
        """Copies a whole file's index, unless the server has it as it is."""
        index = index_at(index_path)
        if index is None or index.is_stream or not index.is_whole:
            return False
        key, version = index.key, self._version(index)
        if stale := self._marker(key).get("version") != version:
            self._mark(key, {"version": "", owner: True})
            self._delete_records(key)
            for kind in KINDS:
                if is_comparable(index, kind, model_of(kind, self._models)):
                    self._add(index, kind)
        self._mark(key, {"version": version, owner: True})
        with Store(index_path) as store:
            store.set_fact("mirror", [self._url, version])
        return stale

    def release(self, key: str, owners: Collection[str]) -> bool:
        """Whether the server had the video. It keeps one that has any other owner."""
        marker = self._marker(key)
        if any(name.startswith(_OWNER) and marker[name] for name in marker.keys() - owners):
            self._mark(key, dict.fromkeys(owners, False))
            return any(marker.get(owner) for owner in owners)
        if marker:
            self._mark(key, {"version": ""})
        self._delete_records(key)
        self.call(MARKERS, "delete", ids=[key])
        return bool(marker)

    def rebuild(self, progress: Progress) -> int:
        """From this home and the archive. What either had once and has no longer is released."""
        settings = self._models.settings
        local = {index.key: index.path for index in indexes(settings.home)}
        owned = {(own := home_owner(settings.home)): list(local)}
        if archive := Archive(settings.archive) if settings.archive else None:
            owned[archive_owner(archive.address)] = archive.keys()
        work = [(owner, key) for owner, keys in owned.items() for key in keys]
        copied = 0
        for done, (owner, key) in enumerate(work, 1):
            if owner == own:
                copied += self.update(local[key], own)
            elif self._marker(key).get("version"):
                self._mark(key, {owner: True})
            elif archive:
                with TemporaryDirectory() as scratch:
                    archive.fetch(key, Path(scratch))
                    copied += self.update(catalog.index_path(Path(scratch), key), owner)
            progress(done, len(work))
        for owner, keys in owned.items():
            for key in set(self._keys(owner)) - set(keys):
                self.release(key, [owner])
        return copied

    def finders(self, scope: Scope, members: Sequence[Member]) -> list[Finder]:
        """Streams, and files that have not been copied as they now are, are searched exactly."""
        copied = {
            m.index.key: m.video
            for m in members
            if m.index.facts.get("mirror") == [self._url, self._version(m.index)]
        }
        if copied and not self.call(MARKERS, "count"):
            raise StoreError(f"The Chroma server at {self._url} is empty. Run `scrubjay mirror`.")
        rest = [member for member in members if member.index.key not in copied]
        if scope.everything:
            local = {index.key for index in indexes(self._models.settings.home)}
            where = _within(scope.period, sorted(local - copied.keys()))
        elif copied:
            where = {"key": {"$in": list(copied)}}
        else:
            return [Exact(rest)]
        return [Exact(rest), _Remote(self, where, copied)]

    def name(self, kind: Kind) -> str:
        """Vectors from two models cannot be compared, so each has its own collection."""
        model = hashlib.sha256(model_of(kind, self._models).encode()).hexdigest()[:12]
        return f"{PREFIX}{kind}-{model}"

    def call(self, name: str, method: str, **arguments: Any) -> Any:
        """A method of a collection. It has no embedder, or Chroma would download its own."""

        def attempt() -> Any:
            options = {"configuration": {"hnsw": GRAPH}, "embedding_function": None}
            collection = self._connect().get_or_create_collection(name, **options)
            return getattr(collection, method)(**arguments)

        return self._retrying(attempt)

    def _add(self, index: VideoIndex, kind: Kind) -> None:
        table = Table.read(index, kind)
        shared = {"key": index.key, "video": index.video, "recorded": float(index.recorded or 0)}
        for first in range(0, len(table.tracks), BATCH):
            rows = range(first, min(first + BATCH, len(table.tracks)))
            batch = {
                "ids": [f"{index.key}:{row}" for row in rows],
                "embeddings": table.vectors[rows],
                "documents": [f" {table.terms[row]} " for row in rows] if kind == "words" else None,
                "metadatas": [shared | {"row": json.dumps(table.row(row))} for row in rows],
            }
            self.call(self.name(kind), "upsert", **batch)

    def _marker(self, key: str) -> dict[str, Any]:
        return next(iter(self.call(MARKERS, "get", ids=[key])["metadatas"]), {})

    def _mark(self, key: str, fields: dict[str, Any]) -> None:
        """Chroma keeps the marker's other fields."""
        self.call(MARKERS, "upsert", ids=[key], embeddings=[[1.0]], metadatas=[fields])

    def _delete_records(self, key: str) -> None:
        for name in self._retrying(lambda: [c.name for c in self._connect().list_collections()]):
            if name.startswith(PREFIX) and name != MARKERS:
                self.call(name, "delete", where={"key": key})

    def _keys(self, owner: str) -> Iterator[str]:
        for offset in range(0, self.call(MARKERS, "count"), BATCH):
            page = {"where": {owner: True}, "limit": BATCH, "offset": offset, "include": []}
            yield from self.call(MARKERS, "get", **page)["ids"]

    def _version(self, index: VideoIndex) -> str:
        tracks = [asdict(track) for _, track in sorted(index.tracks.items())]
        described = [tracks, index.video, index.recorded, [self.name(kind) for kind in KINDS]]
        return hashlib.sha256(json.dumps(described).encode()).hexdigest()[:16]

    def _retrying(self, attempt: Callable[[], T]) -> T:
        """Every request here can be repeated safely."""
        errors = require("chromadb", "chroma").errors
        import httpx

        for wait_s in (*RETRY_AFTER_S, 0):
            try:
                return attempt()
            except (httpx.TransportError, ValueError, errors.InternalError) as error:
                cause = str(error)  # the client gives a ValueError for a refused connection
                time.sleep(wait_s)
            except errors.ChromaError as error:
                cause = str(error)
                break
        raise StoreError(f"Cannot use the Chroma server at {self._url}: {cause.rstrip('.?')}.")


@dataclass(frozen=True)
class _Remote:
    mirror: Mirror
    where: dict[str, Any] | None
    names: dict[str, str]  # of the videos, as the user knows them

    def find(self, kind: Kind, vector: Floats, words: Sequence[str], limit: int) -> list[Match]:
        call = partial(self.mirror.call, self.mirror.name(kind))
        parts = ["metadatas", "documents"]
        near = call(
            "query",
            query_embeddings=[vector],
            n_results=limit,
            where=self.where,
            include=[*parts, "distances"],
        )
        found = {
            id_: (fields, terms or "", 1 - distance)
            for id_, fields, terms, distance in zip(
                *(near[k][0] for k in ("ids", *parts, "distances")), strict=True
            )
        }
        weights = dict.fromkeys(words, rarity(RARE, 2 * RARE))
        # Chroma does not rank by words, so only the rare ones are worth looking up: codes and names.
        for word in sorted(words, key=lambda word: (word.isalpha(), -len(word)))[:RARE_WORDS]:
            having = {"where": self.where, "where_document": {"$contains": f" {word} "}}
            got = call("get", **having, limit=RARE, include=[*parts, "embeddings"])
            weights[word] = rarity(len(got["ids"]), 2 * RARE)
            for id_, fields, terms, own in zip(
                *(got[k] for k in ("ids", *parts, "embeddings")), strict=True
            ):
                found[id_] = fields, terms, float(own @ vector)
        texts = Texts([terms.strip() for _, terms, _ in found.values()])
        shares = sum((weights[word] * texts.having(word) for word in weights), np.zeros(len(texts)))
        shares /= sum(weights.values()) or 1.0
        matches = []
        for (fields, _, similarity), share in zip(found.values(), shares.tolist(), strict=True):
            key = fields["key"]
            described = (key, self.names.get(key, fields["video"]), *json.loads(fields["row"]))
            matches.append(Match._make((*described, similarity, share)))
        return matches


def _within(period: Period, left_out: list[str]) -> dict[str, Any] | None:
    conditions: list[dict[str, Any]] = [{"key": {"$nin": left_out}}] if left_out else []
    if period != Period():
        start, end = max(period.start, 1.0), min(period.end, 1e12)
        conditions += [{"recorded": {"$gte": start}}, {"recorded": {"$lt": end}}]
    return {"$and": conditions} if len(conditions) > 1 else next(iter(conditions), None)


@cache
def _client(url: str, timeout_s: float) -> Any:
    chromadb = require("chromadb", "chroma")
    parts = urlsplit(url)
    client = chromadb.HttpClient(
        url, parts.port or (443 if parts.scheme == "https" else 80), parts.scheme == "https",
        settings=chromadb.Settings(anonymized_telemetry=False),
    )  # fmt: skip
    client._server._session.timeout = timeout_s  # it has no setting for this, and waits for ever
    return client
