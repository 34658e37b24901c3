"""A server's conversations. A turn quotes its videos, so it is forgotten with any of them."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from scrubjay.index.database import Database

FILE = "conversations.sqlite"
MAX_TURNS, MAX_READ = 20_000, 50  # kept in all, and read of one thread
_SCHEMA = """
CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT, scope TEXT NOT NULL, thread TEXT NOT NULL,
    keys TEXT NOT NULL, reply TEXT NOT NULL, messages TEXT NOT NULL
);
CREATE INDEX by_thread ON turns (scope, thread)
"""


class StoredTurn(NamedTuple):
    id: int
    keys: list[str]  # of the videos that it was asked of, or cites
    reply: dict[str, Any]
    messages: list[Any]


class Conversations:
    """`scope` keeps apart those of servers that were given different folders."""

    def __init__(self, home: Path, scope: str) -> None:
        self._home, self._scope = home, scope

    def add(self, thread: str, keys: Collection[str], reply: Any, messages: Any) -> int:
        values = [
            self._scope,
            json.dumps(thread),
            *map(json.dumps, (sorted(keys), reply, messages)),
        ]
        with _open(self._home) as turns:
            [(number,)] = turns.rows(
                "INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id", values
            )
            turns.rows("DELETE FROM turns WHERE id <= ?", [number - MAX_TURNS])
        return number

    def turns(self, thread: str) -> list[StoredTurn]:
        return self._read("thread = ?", json.dumps(thread))[::-1]

    def turn(self, number: int) -> StoredTurn | None:
        return next(iter(self._read("id = ?", number)), None)

    def clear(self, thread: str) -> None:
        with _open(self._home) as turns:
            turns.rows(
                "DELETE FROM turns WHERE scope = ? AND thread = ?",
                [self._scope, json.dumps(thread)],
            )

    def _read(self, where: str, value: object) -> list[StoredTurn]:
        query = f"SELECT id, keys, reply, messages FROM turns WHERE scope = ? AND {where}"
        with _open(self._home) as turns:
            rows = turns.rows(f"{query} ORDER BY id DESC LIMIT ?", [self._scope, value, MAX_READ])
        return [StoredTurn(number, *map(json.loads, rest)) for number, *rest in rows]


def forget_turns(home: Path, key: str) -> None:
    _delete(home, key, "TRUE")


def expire_turns(home: Path, key: str, name: str, before_s: float) -> None:
    """Those that cite a moment of a stream that is no longer kept."""
    cites = (
        "EXISTS (SELECT 1 FROM json_each(reply, '$.citations') "
        "WHERE json_extract(value, '$.video') = ? COLLATE NOCASE "
        "AND json_extract(value, '$.end_s') < ?)"
    )
    _delete(home, key, cites, name, before_s)


def _delete(home: Path, key: str, condition: str, *values: object) -> None:
    if (home / FILE).exists():
        query = "DELETE FROM turns WHERE ? IN (SELECT value FROM json_each(keys))"
        with _open(home) as turns:
            turns.rows(f"{query} AND {condition}", [key, *values])


def _open(home: Path) -> Database:
    turns = Database(home / FILE, _SCHEMA, version=1)
    turns.rows("PRAGMA secure_delete = ON")
    return turns
