"""A SQLite file that threads can share, and whose failures say what to do."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from filelock import FileLock

from scrubjay.errors import StoreError

BUSY_TIMEOUT_S = 60.0
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE, sqlite3.SQLITE_IOERR_SHMOPEN)


class Database:
    def __init__(self, path: Path, schema: str, version: int, *, create: bool = True) -> None:
        self.path = path
        self._lock = threading.RLock()
        if not create:
            require_index(path)
        with explained(path):
            if create:
                path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._connection = self._connect("mode=rwc" if create else "mode=rw")
        try:
            self._read_only_if_full()
            self._prepare(schema, version)
        except BaseException:
            self.close()
            raise

    def _connect(self, query: str) -> sqlite3.Connection:
        return sqlite3.connect(
            f"{self.path.absolute().as_uri()}?{query}", BUSY_TIMEOUT_S,
            isolation_level=None, check_same_thread=False, uri=True,
        )  # fmt: skip

    def _read_only_if_full(self) -> None:
        """Even a reader writes 32 kB beside the file. `list` and `forget` must work without."""
        with explained(self.path):
            try:
                self._connection.execute("PRAGMA user_version")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode not in _NO_ROOM:
                    raise
                self._connection.close()
                self._connection = self._connect("immutable=1")

    def _prepare(self, schema: str, version: int) -> None:
        if self._version() == 0:
            # SQLite does not wait its turn to switch to WAL, so creators queue here.
            with explained(self.path), FileLock(self.path.parent / ".create.lock"):
                if self._version() == 0:
                    self._connection.executescript(
                        "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
                        f"BEGIN; {schema}; PRAGMA user_version = {version}; COMMIT;"
                    )
        if (found := self._version()) != version:
            raise StoreError(
                f"{self.path} has format {found}, from a newer Scrubjay; this one reads format "
                f"{version}. Upgrade Scrubjay, or set SCRUBJAY_HOME to another folder."
            )
        self.rows("PRAGMA synchronous = NORMAL")
        self.rows("PRAGMA journal_size_limit = 4000000")

    def _version(self) -> int:
        return self.rows("PRAGMA user_version")[0][0]

    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._lock, explained(self.path):
            return self._connection.execute(sql, values).fetchall()

    def script(self, sql: str) -> None:
        with self._lock, explained(self.path):
            self._connection.executescript(sql)

    def copy_to(self, other: sqlite3.Connection) -> None:
        with self._lock, explained(self.path):
            self._connection.backup(other)

    def copy_from(self, other: "Database") -> None:
        with self._lock:
            other.copy_to(self._connection)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, explained(self.path), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def require_index(path: Path) -> None:
    """A reader must not bring back, as an empty index, a video that is being forgotten."""
    if not path.exists():
        raise StoreError("The video was forgotten while it was in use. Nothing is stored of it.")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns a failure to use `path` into a `StoreError`."""
    advice = "Free some space, or set SCRUBJAY_HOME to a folder that can be written."
    try:
        yield
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {error.strerror}. {advice}") from error
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
            raise StoreError(
                f"{path} is damaged ({error}). Delete it, and it will be built again."
            ) from error
        if isinstance(error, sqlite3.OperationalError):
            cause = str(error).replace(
                "attempt to write a readonly database", "it cannot be written"
            )
            raise StoreError(f"Cannot use {path}: {cause}. {advice}") from error
        raise
