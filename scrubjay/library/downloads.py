"""Fetching a video that the user names by address. A fetch that was cut short is never used."""

import json
import logging
import re
import shutil
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from filelock import FileLock

from scrubjay.errors import MediaError
from scrubjay.extras import require
from scrubjay.index.database import explained
from scrubjay.library.sources import shown
from scrubjay.library.stores import opened, versions

MAX_BYTES = 50_000_000_000
TIMEOUT_S = 30
_RECEIPT = ".fetched.json"
_SILENT = logging.Logger("yt-dlp")  # it would print whole addresses
_SILENT.disabled = True


def from_web(address: str, folder: Path) -> Path:
    """Once: a page has no reliable sign of having changed."""
    return _fetched(folder, None, lambda: _download(address, folder))


def from_store(address: str, folder: Path) -> Path:
    """With its subtitles, and again whenever one of them changes."""
    with opened(address) as (store, path):
        files = versions(store, path)

        def copy() -> Path:
            for file in files:
                store.get_file(file, str(folder / PurePosixPath(file).name))
            return folder / PurePosixPath(path).name

        return _fetched(folder, files, copy)


def _fetched(folder: Path, version: Any, fetch: Callable[[], Path]) -> Path:
    receipt = folder / _RECEIPT
    with explained(folder):
        folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(folder.with_suffix(".lock")):
            name, held = json.loads(receipt.read_bytes()) if receipt.exists() else ("", None)
            if not (name and held == version and (folder / name).exists()):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                try:
                    name = fetch().name
                except BaseException:
                    shutil.rmtree(folder, ignore_errors=True)
                    raise
                receipt.with_suffix(".tmp").write_text(json.dumps([name, version]))
                receipt.with_suffix(".tmp").replace(receipt)
    return folder / name


def _download(address: str, folder: Path) -> Path:
    yt_dlp = require("yt_dlp", "url")

    def within_limit(progress: dict[str, Any]) -> None:
        if max(progress.get(k) or 0 for k in ("downloaded_bytes", "total_bytes")) > MAX_BYTES:
            raise MediaError(f"{shown(address)} is over the limit of {MAX_BYTES // 10**9} GB.")

    options = {
        "paths": {"home": str(folder)}, "outtmpl": "%(title).150B.%(ext)s", "logger": _SILENT,
        "noplaylist": True, "extract_flat": "in_playlist", "format_sort": ["res:1080"],
        "writesubtitles": True, "socket_timeout": TIMEOUT_S, "retries": 3, "cachedir": False,
        "updatetime": True, "progress_hooks": [within_limit], "noprogress": True,
    }  # fmt: skip
    try:
        with yt_dlp.YoutubeDL(options) as downloader:
            found = downloader.extract_info(address, download=False)
            if len(entries := found.get("entries") or [found]) != 1:
                raise MediaError(f"{shown(address)} is a playlist. Give one video's address.")
            if entries[0].get("is_live"):
                raise MediaError(f"{shown(address)} is live. Use `scrubjay watch`.")
            done = downloader.process_ie_result(entries[0], download=True)
    except yt_dlp.utils.YoutubeDLError as error:
        cause = re.sub(r"\w+://\S+", lambda match: shown(match[0]), str(error))
        cause = re.sub(r"^\S*ERROR:\S* (\[\w+\] .*?: )?| \(caused by .*", "", cause)
        raise MediaError(f"Cannot fetch {shown(address)}: {cause}") from None
    return Path(done["requested_downloads"][0]["filepath"])
