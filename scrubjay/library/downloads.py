"""Fetching a video that the user names by address. A fetch that was cut short is never used."""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from filelock import FileLock

from scrubjay.errors import StoreError
from scrubjay.index.database import explained
from scrubjay.library.pages import download
from scrubjay.library.receipts import DOWNLOADS, RECEIPTS, UNFINISHED
from scrubjay.library.stores import copy_file, opened, versions

MAX_BYTES = 50_000_000_000
_RECEIPT = RECEIPTS[DOWNLOADS]
_DRAFT = ".fetched.tmp"

Version = dict[str, str] | None  # for each file of a store, a mark that changes when it does


def from_web(address: str, folder: Path) -> Path:
    """Once: a page has no reliable sign of having changed."""
    return _fetched(folder, None, lambda into: download(address, into, MAX_BYTES))


def from_store(address: str, folder: Path) -> Path:
    """With its subtitles, and again whenever one of them changes."""
    with opened(address) as (store, path):
        files = versions(store, path)

        def copy(into: Path) -> Path:
            for file in files:
                copy_file(store, file, into / PurePosixPath(file).name)
            return into / PurePosixPath(path).name

        return _fetched(folder, files, copy)


def _fetched(folder: Path, version: Version, fetch: Callable[[Path], Path]) -> Path:
    """`fetch` fills an empty folder. Its files replace only those that the receipt names."""
    with explained(folder):
        folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(folder.with_suffix(".lock")):
            is_new = not folder.exists()
            name, held = _claim(folder)
            if name and held == version and (folder / name).exists():
                return folder / name
            unfinished = folder / UNFINISHED
            try:
                shutil.rmtree(unfinished, ignore_errors=True)
                unfinished.mkdir()
                fetched = fetch(unfinished).name
                for old in filter(None, [name, *(held or ())]):
                    (folder / PurePosixPath(old).name).unlink(missing_ok=True)
                for file in list(unfinished.iterdir()):
                    wanted = file.name == fetched or not file.name.startswith(".")
                    if wanted and not (folder / file.name).exists():
                        file.replace(folder / file.name)
                _write_receipt(folder, name := fetched, version)
            finally:
                shutil.rmtree(unfinished, ignore_errors=True)
                if not name:
                    (folder / _RECEIPT).unlink()
                    if is_new:
                        with suppress(OSError):  # something has been put there meanwhile
                            folder.rmdir()
    return folder / name


def _claim(folder: Path) -> tuple[str, Version]:
    """What the receipt says. It is written first, so that a killed fetch is known as our own."""
    if not (folder / _RECEIPT).exists():
        folder.mkdir(exist_ok=True)
        if any(file.name != _DRAFT for file in folder.iterdir()):
            raise StoreError(
                f"{folder} holds files that Scrubjay has no record of fetching. "
                "Move or delete that folder, and try again."
            )
        _write_receipt(folder, "", None)
    name, version = json.loads((folder / _RECEIPT).read_bytes())
    return name, version


def _write_receipt(folder: Path, name: str, version: Version) -> None:
    (folder / _DRAFT).write_text(json.dumps([name, version]))
    (folder / _DRAFT).replace(folder / _RECEIPT)
