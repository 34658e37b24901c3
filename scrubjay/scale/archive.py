"""Whole indexes, published to a shared folder or an object store.

SQLite never opens a file there: an index is copied out in one piece, and copied in to be read.
"""

import hashlib
import json
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from filelock import FileLock

from scrubjay.index import catalog
from scrubjay.index.database import explained
from scrubjay.index.store import Store
from scrubjay.library.stores import opened


class Archive:
    def __init__(self, address: str) -> None:
        self.address = address

    def publish(self, index_path: Path) -> None:
        with TemporaryDirectory(dir=index_path.parent) as scratch:
            whole = Path(scratch, "index.sqlite")
            with Store(index_path) as store, closing(sqlite3.connect(whole)) as copy:
                store.copy_to(copy)
            self._put(whole, f"{index_path.parent.name}/index.sqlite")

    def fetch(self, key: str, home: Path) -> bool:
        """Copies an index into a home, in place of any that is there. False if it has none."""
        path = catalog.index_path(home, key)
        with opened(self.address) as (store, root):
            if not store.exists(published := f"{root}/{key}/index.sqlite"):
                return False
            with explained(path):
                path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with TemporaryDirectory(dir=path.parent) as scratch:
                store.get_file(published, str(draft := Path(scratch, "index.sqlite")))
                with (
                    FileLock(path.with_name(catalog.WRITER_LOCK)),
                    Store(draft) as fetched,
                    Store(path, create=True) as local,
                ):
                    local.copy_from(fetched)  # in one transaction, since it may have readers
        return True

    def keys(self) -> list[str]:
        with opened(self.address) as (store, root):
            return [path.split("/")[-2] for path in store.glob(f"{root}/*/index.sqlite")]

    def receipt(self, video: str) -> dict[str, Any]:
        """What was last published of a video, so that a rerun need not read it again."""
        with opened(self.address) as (store, root), suppress(FileNotFoundError):
            found = json.loads(store.cat_file(f"{root}/{_receipt(video)}"))
            if store.exists(f"{root}/{found['key']}/index.sqlite"):
                return found
        return {}

    def leave_receipt(self, video: str, receipt: dict[str, Any]) -> None:
        with TemporaryDirectory() as scratch:
            (draft := Path(scratch, "receipt.json")).write_text(json.dumps(receipt))
            self._put(draft, _receipt(video))

    def remove(self, key: str, video: str) -> bool:
        with opened(self.address) as (store, root):
            paths = [p for p in (f"{root}/{key}", f"{root}/{_receipt(video)}") if store.exists(p)]
            for path in paths:
                store.rm(path, recursive=True)
        return bool(paths)

    def _put(self, file: Path, name: str) -> None:
        """Under another name first, so that no reader finds half a file."""
        with opened(self.address) as (store, root):
            target = f"{root}/{name}"
            store.makedirs(target.rpartition("/")[0], exist_ok=True)
            store.put_file(str(file), draft := f"{target}.{uuid4().hex}.partial")
            store.mv(draft, target)


def _receipt(video: str) -> str:
    return f"receipts/{hashlib.sha256(video.encode(errors='replace')).hexdigest()[:32]}.json"
