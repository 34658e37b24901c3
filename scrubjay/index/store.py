"""One video's index: its tracks, their records, and how far each has got."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from scrubjay.index.database import Database
from scrubjay.index.packing import pack_detail, pack_vector, unpack
from scrubjay.records import EVERYTHING, OPEN, Floats, Record, Span
from scrubjay.text import terms

FORMAT = 1
GAPS = "gaps"  # a stream's records of when nothing arrived
_DRAFT = "~draft:"  # starts the stored name of a track that is being built to replace another

_SCHEMA = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE tracks (
    name TEXT PRIMARY KEY,
    recipe TEXT NOT NULL,
    embedder TEXT NOT NULL,
    until_s REAL NOT NULL DEFAULT 0,
    complete INTEGER NOT NULL DEFAULT 0,
    state BLOB
);
CREATE TABLE records (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    track TEXT NOT NULL,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    known_s REAL NOT NULL,
    text TEXT NOT NULL,
    text_vector BLOB,
    vector BLOB,
    detail TEXT NOT NULL
);
CREATE INDEX records_by_end ON records (track, end_s);
CREATE INDEX records_by_known ON records (track, known_s);
CREATE TABLE images (id INTEGER PRIMARY KEY, jpeg BLOB NOT NULL);
CREATE VIRTUAL TABLE terms USING fts5 (text, tokenize = 'porter ascii');
CREATE TRIGGER drop_record AFTER DELETE ON records BEGIN
    DELETE FROM images WHERE id = old.id;
    DELETE FROM terms WHERE rowid = old.id;
END
"""
_COLUMNS = "start_s, end_s, known_s, text, vector, detail"
_OVERLAPS = "start_s < ? AND end_s >= ? AND (end_s > ? OR start_s = end_s)"

Embed = Callable[[Sequence[str]], Floats]


@dataclass(frozen=True)
class Track:
    """`until_s` is the watermark: every record known before it has been written."""

    name: str
    recipe: dict[str, Any]  # the tool, models and settings that make it
    embedder: str  # the model behind its text vectors
    until_s: float
    complete: bool


class Store(Database):
    def __init__(self, path: Path, *, create: bool = False) -> None:
        super().__init__(path, _SCHEMA, FORMAT, create=create)
        self._drafts: dict[str, str] = {}  # stored names, by the track that each will replace

    def fact(self, name: str, default: Any = None) -> Any:
        rows = self.rows("SELECT value FROM facts WHERE name = ?", [name])
        return json.loads(rows[0][0]) if rows else default

    def facts(self) -> dict[str, Any]:
        return {name: json.loads(value) for name, value in self.rows("SELECT * FROM facts")}

    def set_fact(self, name: str, value: Any) -> None:
        self.rows("INSERT OR REPLACE INTO facts VALUES (?, ?)", [name, json.dumps(value)])

    def tracks(self) -> dict[str, Track]:
        stored = self._all_tracks()
        names = [name for name in stored if not name.startswith(_DRAFT)]
        return {name: stored[self._stored(name)] for name in names}

    def counts(self) -> dict[str, int]:
        rows = self.rows("SELECT track, count(*) FROM records GROUP BY track")
        return {track: count for track, count in rows if not track.startswith(_DRAFT)}

    def state(self, track: str) -> bytes | None:
        return self.rows("SELECT state FROM tracks WHERE name = ?", [self._stored(track)])[0][0]

    def start_track(self, track: str, recipe: dict[str, Any], embedder: str) -> None:
        """Begins a track afresh, dropping what it held."""
        with self.transaction():
            self.rows("DELETE FROM records WHERE track = ?", [track])
            self.rows(
                "INSERT OR REPLACE INTO tracks (name, recipe, embedder) VALUES (?, ?, ?)",
                [track, json.dumps(recipe), embedder],
            )

    def start_draft(self, track: str, recipe: dict[str, Any], embedder: str) -> None:
        """Begins or resumes a track's replacement. Until `adopt`, only this connection sees it."""
        name = self._drafts[track] = _DRAFT + track
        draft = self._all_tracks().get(name)
        if draft is None or (draft.recipe, draft.embedder) != (recipe, embedder):
            self.start_track(name, recipe, embedder)

    def adopt(self, tracks: Iterable[str]) -> None:
        """Puts drafts in their tracks' places, all at once. Other drafts wait for a later run."""
        with self.transaction():
            for track in tracks:
                self._delete(track)
                for table, column in (("records", "track"), ("tracks", "name")):
                    self.rows(
                        f"UPDATE {table} SET {column} = ? WHERE {column} = ?",
                        [track, _DRAFT + track],
                    )
        self._drafts.clear()

    def drop_draft(self, track: str) -> None:
        self.drop_track(_DRAFT + track)

    def drop_track(self, track: str) -> None:
        with self.transaction():
            self._delete(self._drafts.pop(track, track))

    def carry_on(self, track: str, recipe: dict[str, Any], embedder: str, from_s: float) -> None:
        """Opens a track for more, keeping what it holds."""
        self.rows(
            "INSERT OR REPLACE INTO tracks (name, recipe, embedder, until_s) VALUES (?, ?, ?, ?)",
            [track, json.dumps(recipe), embedder, from_s],
        )

    def drop_before(self, time_s: float) -> None:
        with self.transaction():
            self.rows("DELETE FROM records WHERE known_s < ? AND end_s <= ?", [time_s, time_s])
            self.set_fact("expired_s", time_s)
        self.shrink()

    def shrink(self) -> None:
        """Gives the space of deleted records back."""
        self.script("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(PASSIVE)")

    def append(
        self,
        track: str,
        records: Sequence[Record],
        embed: Embed,
        *,
        until_s: float,
        state: bytes | None = None,
        complete: bool = False,
    ) -> None:
        """Writes records and moves the watermark, all or nothing."""
        track = self._stored(track)
        records = self._without_repeats(track, records)
        texts = list(dict.fromkeys(record.text for record in records if record.text))
        text_vectors = dict(zip(texts, embed(texts), strict=True)) if texts else {}
        with self.transaction():
            for record in records:
                self._close(track, record.start_s)
                if not record.is_empty:
                    self._insert(track, record, text_vectors.get(record.text))
            if complete:
                self._close(track, until_s)
            self.rows(
                "UPDATE tracks SET until_s = ?, state = ?, complete = ? WHERE name = ?",
                [until_s, state, complete, track],
            )

    def embed_again(self, track: str, embedder: str, embed: Embed) -> None:
        """Replaces a track's text vectors, and leaves its records as they are."""
        rows = self.rows("SELECT id, text FROM records WHERE track = ? AND text != ''", [track])
        fresh = embed([text for _, text in rows]) if rows else np.zeros((0, 0), np.float32)
        with self.transaction():
            for (id_, _), vector in zip(rows, fresh, strict=True):
                self.rows(
                    "UPDATE records SET text_vector = ? WHERE id = ?", [pack_vector(vector), id_]
                )
            self.rows("UPDATE tracks SET embedder = ? WHERE name = ?", [embedder, track])

    def records(
        self, track: str, span: Span = EVERYTHING, known_by_s: float = OPEN
    ) -> list[Record]:
        rows = self._select(_COLUMNS, track, span, known_by_s)
        return [unpack(row) for row in rows]

    def known_between(self, track: str, span: Span, limit: int) -> list[Record]:
        """Records in the order they became known, never splitting those of one moment."""
        track = self._stored(track)
        where = "FROM records WHERE track = ? AND known_s >= ? AND known_s < ?"
        last = self.rows(
            f"SELECT max(known_s) FROM (SELECT known_s {where} ORDER BY known_s LIMIT ?)",
            [track, *span, limit],
        )[0][0]
        rows = self.rows(
            f"SELECT {_COLUMNS} {where} AND known_s <= ? ORDER BY known_s, id", [track, *span, last]
        )
        return [unpack(row) for row in rows]

    def latest(self, track: str, time_s: float) -> Record | None:
        """The last record known by a moment."""
        rows = self._at(_COLUMNS, track, time_s)
        return unpack(rows[0]) if rows else None

    def jpeg_at(self, track: str, time_s: float) -> bytes | None:
        """The last image stored by a moment."""
        rows = self._at("(SELECT jpeg FROM images WHERE images.id = records.id)", track, time_s)
        return rows[0][0] if rows else None

    def by_id(self, record_id: int) -> Record:
        return unpack(self.rows(f"SELECT {_COLUMNS} FROM records WHERE id = ?", [record_id])[0])

    def texts(
        self, track: str, span: Span, known_by_s: float
    ) -> tuple[list[int], list[float], list[str], Floats]:
        """The ids, ends, terms and vectors of the records that have text."""
        own_terms = "(SELECT text FROM terms WHERE terms.rowid = records.id)"
        rows = self._select(f"id, end_s, text_vector, {own_terms}", track, span, known_by_s)
        rows = [row for row in rows if row[2] is not None]
        flat = np.frombuffer(b"".join(row[2] for row in rows), np.float16).astype(np.float32)
        matrix = flat.reshape(len(rows), -1) if rows else flat.reshape(0, 0)
        return [row[0] for row in rows], [row[1] for row in rows], [row[3] for row in rows], matrix

    def vectors_by_text(self, track: str, span: Span) -> dict[str, Any]:
        rows = self._select("text, text_vector", track, span, OPEN)
        return {text: np.frombuffer(packed, np.float16) for text, packed in rows if packed}

    def searchable(self, track: str | None) -> list[Any]:
        """One track's records with their own vectors, or with None, all that have text.

        Each row is a track, start, end, text, terms, language and packed vector.
        """
        if track:
            return self.rows(
                "SELECT track, start_s, end_s, '', '', '', vector FROM records "
                "WHERE track = ? AND vector IS NOT NULL",
                [track],
            )
        return self.rows(
            "SELECT track, start_s, end_s, records.text, terms.text, "
            "ifnull(json_extract(detail, '$.data.language'), 'en'), text_vector "
            "FROM terms CROSS JOIN records ON records.id = terms.rowid WHERE track NOT GLOB ?",
            [f"{_DRAFT}*"],
        )

    def _stored(self, track: str) -> str:
        return self._drafts.get(track, track)

    def _all_tracks(self) -> dict[str, Track]:
        rows = self.rows("SELECT name, recipe, embedder, until_s, complete FROM tracks")
        return {
            name: Track(
                name.removeprefix(_DRAFT), json.loads(recipe), embedder, until_s, bool(done)
            )
            for name, recipe, embedder, until_s, done in rows
        }

    def _delete(self, track: str) -> None:
        self.rows("DELETE FROM records WHERE track = ?", [track])
        self.rows("DELETE FROM tracks WHERE name = ?", [track])

    def _select(self, columns: str, track: str, span: Span, known_by_s: float) -> list[Any]:
        return self.rows(
            f"SELECT {columns} FROM records INDEXED BY records_by_end "
            f"WHERE track = ? AND {_OVERLAPS} AND known_s <= ? ORDER BY start_s, id",
            [self._stored(track), span.end_s, span.start_s, span.start_s, known_by_s],
        )

    def _at(self, columns: str, track: str, time_s: float) -> list[Any]:
        return self.rows(
            f"SELECT {columns} FROM records WHERE track = ? AND known_s <= ? "
            "ORDER BY known_s DESC, id DESC LIMIT 1",
            [self._stored(track), time_s],
        )

    def _without_repeats(self, track: str, records: Iterable[Record]) -> list[Record]:
        rows = self.rows("SELECT text FROM records WHERE track = ? AND end_s = ?", [track, OPEN])
        showing = rows[0][0] if rows else ""
        kept = []
        for record in records:
            lasts = record.end_s == OPEN
            if not (lasts and record.text and record.text == showing):
                kept.append(record)
            showing = record.text if lasts else ""
        return kept

    def _close(self, track: str, end_s: float) -> None:
        self.rows(
            "UPDATE records SET end_s = max(start_s, ?) WHERE track = ? AND end_s = ?",
            [end_s, track, OPEN],
        )

    def _insert(self, track: str, record: Record, text_vector: Floats | None) -> None:
        detail = pack_detail(record)
        known_s = record.start_s if record.known_s is None else record.known_s
        times = map(float, (record.start_s, record.end_s, known_s))
        [(id_,)] = self.rows(
            f"INSERT INTO records (track, {_COLUMNS}, text_vector) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            [
                track,
                *times,
                record.text,
                pack_vector(record.vector),
                detail,
                pack_vector(text_vector),
            ],
        )
        if record.jpeg:
            self.rows("INSERT INTO images VALUES (?, ?)", [id_, record.jpeg])
        if record.text:
            searchable = " ".join(terms(record.text))
            self.rows("INSERT INTO terms (rowid, text) VALUES (?, ?)", [id_, searchable])
