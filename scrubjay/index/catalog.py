"""Where a video's index lives. A file is known by its bytes, and a stream by its name."""

import hashlib
import os
import re
import stat
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from scrubjay.errors import InputError, MediaError
from scrubjay.index.database import Database

_SCHEMA = "CREATE TABLE files (path BLOB PRIMARY KEY, stamp TEXT NOT NULL, key TEXT NOT NULL)"
_STREAM_NAME = re.compile(r"\w[\w .-]{0,63}")
INDEX, WRITER_LOCK = "index.sqlite", "writer.lock"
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
        try:
            with path.open("rb") as file:
                key = hashlib.file_digest(file, "sha256").hexdigest()[:32]
        except OSError as error:
            raise MediaError(f"Cannot read {path}: {error.strerror}.") from error
        trusted = (
            before if settled and stamp(path) == before else ""
        )  # else only its place is noted
        catalog.rows("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", [name, trusted, key])
        return key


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
    return f"stream-{name.casefold()}"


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


def _open(home: Path) -> Database:
    return Database(home / "catalog.sqlite", _SCHEMA, version=1)
