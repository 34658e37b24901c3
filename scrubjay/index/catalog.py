"""Where a video's index lives. A file is known by its bytes, and a stream by its name."""

import hashlib
import os
import re
import stat
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from scrubjay.errors import InputError, MediaError
from scrubjay.index.database import Database, explained

_SCHEMA = "CREATE TABLE files (path BLOB PRIMARY KEY, stamp TEXT NOT NULL, key TEXT NOT NULL)"
_STREAM_NAME = re.compile(r"\w[\w .-]{0,63}")
CATALOG, INDEX, WRITER_LOCK = "catalog.sqlite", "index.sqlite", "writer.lock"
STREAM = "stream-"  # what a stream's key begins with
SETTLED_NS = 2_000_000_000  # some file systems round their times to two seconds


def file_key(home: Path, path: Path) -> str:
    """A hash of all the file's bytes, remembered while the file is unchanged."""
    before = stamp(path)
    name = os.fsencode(path.absolute())
    with _open(home) as catalog:
        if known := catalog.rows(
            "SELECT key FROM files WHERE path = ? AND stamp = ?", [name, before]
        ):
            return known[0][0]
        settled = time.time_ns() - path.stat().st_ctime_ns > SETTLED_NS
        key = fresh_key(home, path)
        # With no stamp, only the file's place is noted.
        trusted = before if settled and stamp(path) == before else ""
        catalog.rows("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", [name, trusted, key])
        return key


def fresh_key(home: Path, path: Path) -> str:
    """As `file_key`, but it always reads the file, and writes nothing."""
    try:
        with path.open("rb") as file:
            key = key_of(hashlib.file_digest(file, "sha256"))
    except OSError as error:
        raise MediaError(f"Cannot read {path}: {error.strerror}.") from error
    own = copy_key(key, path)
    return own if index_path(home, own).exists() else key


def key_of(sha256: "hashlib._Hash") -> str:
    return sha256.hexdigest()[:32]


def copy_key(key: str, path: Path) -> str:
    """For a copy of a video that cannot share its index, as when it has other subtitles."""
    return f"{key}-{hashlib.sha256(os.fsencode(path.absolute())).hexdigest()[:8]}"


def assign_key(home: Path, path: Path, key: str) -> None:
    with _open(home) as catalog:
        catalog.rows("UPDATE files SET key = ? WHERE path = ?", [key, os.fsencode(path.absolute())])


def current_keys(home: Path, paths: Iterable[Path], hashing: Collection[Path]) -> dict[Path, str]:
    """The keys that are remembered, and those of `hashing`. A file that cannot be read has none."""
    with _open(home) as catalog:
        known = {(p, s): key for p, s, key in catalog.rows("SELECT path, stamp, key FROM files")}
    keys, hashing = {}, set(hashing)
    for path in paths:
        with suppress(MediaError):
            if key := known.get((os.fsencode(path.absolute()), stamp(path))):
                keys[path] = key
            elif path in hashing:
                keys[path] = file_key(home, path)
    return keys


def places(home: Path) -> dict[Path, str]:
    """Every path at which a video has been seen, with the key that it had then."""
    if not (home / CATALOG).exists():
        return {}
    with _open(home) as catalog:
        return {Path(os.fsdecode(p)): key for p, key in catalog.rows("SELECT path, key FROM files")}


def stamp(path: Path) -> str:
    """Changes whenever the file does. Unlike its modification time, ctime cannot be set back."""
    if re.match(r"\w{2,}:[/\\]", str(path)) and not path.exists():  # it may hold a password
        raise MediaError(
            "That is an address, not a file. Pass it as a string, with its two slashes."
        )
    try:
        status = path.stat()
    except FileNotFoundError:
        raise MediaError(f"There is no file at {path}. Check the path.") from None
    except (OSError, ValueError) as error:
        raise MediaError(f"Cannot read {path}: {error}.") from error
    if not stat.S_ISREG(status.st_mode):
        kind = "a folder" if stat.S_ISDIR(status.st_mode) else "not a regular file"
        raise MediaError(f"{path} is {kind}. Give the path of a video.")
    if status.st_size == 0:
        raise MediaError(f"{path} is empty (0 bytes). Copy or download it again.")
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def known_stream(home: Path, name: str) -> str | None:
    """The key of the stream with this name, unless a file has it too."""
    if not _STREAM_NAME.fullmatch(name) or Path(name).is_file():
        return None
    key = stream_key(name)
    return key if index_path(home, key).exists() else None


def stream_key(name: str) -> str:
    if not _STREAM_NAME.fullmatch(name):
        raise InputError(
            "A stream's name takes up to 64 letters, digits, spaces, dots and dashes, "
            "such as 'front-door'."
        )
    return STREAM + name.casefold()


def folder(home: Path, key: str) -> Path:
    """Holds all that is stored of one video."""
    return home / "videos" / key


def index_path(home: Path, key: str) -> Path:
    return folder(home, key) / INDEX


def is_being_written(video_folder: Path) -> bool:
    return is_held(video_folder / WRITER_LOCK)


def is_held(lock: Path) -> bool:
    try:
        if lock.exists():
            FileLock(lock).acquire(timeout=0.02, poll_interval=0.01).lock.release()
    except Timeout:
        return True
    except OSError:  # a home that cannot be written has no writer
        pass
    return False


def forget_key(home: Path, key: str) -> None:
    with _open(home) as catalog:
        catalog.rows("PRAGMA secure_delete = ON")
        catalog.rows("DELETE FROM files WHERE key = ?", [key])


def disk_use(video_folder: Path) -> int:
    size = 0
    for path in video_folder.rglob("*"):
        with suppress(FileNotFoundError):  # a writer may be removing it
            size += path.stat().st_size
    return size


def identity(home: Path) -> str:
    """A random name by which a shared server tells this home from others."""
    path = home / "identity"
    with explained(path):
        home.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(home / ".create.lock"):
            if not (path.exists() and path.stat().st_size):
                path.write_text(uuid4().hex)
        return path.read_text()


def _open(home: Path) -> Database:
    return Database(home / CATALOG, _SCHEMA, version=1)
