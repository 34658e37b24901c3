"""What a caller who is not the user, such as a browser or an agent, may name."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from scrubjay.addresses import scheme, shown
from scrubjay.errors import InputError, ScrubjayError
from scrubjay.index import catalog
from scrubjay.index.database import explained
from scrubjay.index.listing import indexes
from scrubjay.index.video import VideoIndex
from scrubjay.library.receipts import DOWNLOADS, is_upload
from scrubjay.library.sources import WEB, Video, download_folder, find_videos, listed
from scrubjay.settings import Settings


class Refused(ScrubjayError):
    """The caller named something outside what it was given."""


class Access:
    """The files under `folders`, or with None, those already indexed; and the `streams` named.

    With `urls`, a caller may also fetch web addresses, and use what was fetched for these folders.
    """

    def __init__(
        self,
        folders: Iterable[Video] | None,
        settings: Settings,
        *,
        streams: Iterable[str] = (),
        urls: bool = False,
        uploads: bool = False,
    ) -> None:
        self.settings, self.urls, self._uploads = settings, urls, uploads
        self._streams = {catalog.stream_key(name) for name in listed(streams)}
        self.folders = (
            None if folders is None else [Path(f).expanduser().resolve() for f in folders]
        )
        for folder in self.folders or ():
            if not folder.is_dir():
                raise InputError(f"{folder} is not a folder. Name a stream with --stream.")
        # An empty file here, named as a download's folder is, says that a caller asked for it.
        self.scope = hashlib.sha256(b"\0".join(sorted(map(bytes, self.folders or ())))).hexdigest()[
            :16
        ]
        self._requested = settings.home / "requested" / self.scope

    def one(self, video: str) -> str:
        """The name to open. The refusal is the same whether or not the file exists."""
        if scheme(video):
            if not (self.urls and scheme(video) in WEB):
                raise Refused(f"{shown(video)} is not fetched. Web addresses need --allow-urls.")
            with explained(self._requested):
                self._requested.mkdir(parents=True, exist_ok=True, mode=0o700)
                (self._requested / download_folder(video, self.settings.home).name).touch()
            return video
        if self._is_stream(video):
            return video
        if not self.allows(place := self._place(video)):
            raise self._refusal(video)
        return str(place)

    def several(self, videos: Sequence[str]) -> list[str]:
        """Folders are opened here, since a link inside one may lead out of it."""
        allowed = [name for video in videos for name in self._under(video)]
        if not allowed:
            raise Refused("Those videos are outside the folders that were given.")
        return list(dict.fromkeys(allowed))

    def allows(self, path: Path) -> bool:
        home = self.settings.home
        try:
            real = path.resolve()
        except (OSError, ValueError, RuntimeError):
            return False
        if real.parent.parent == (home / DOWNLOADS).resolve() and (
            self._requested.joinpath(real.parent.name).exists()
        ):
            return True
        if self._uploads and is_upload(real, home.resolve()):
            return True
        if self.folders is None:
            return path in self._indexed([path])
        return any(real.is_relative_to(folder) for folder in self.folders)

    def library(self) -> list[VideoIndex]:
        """The indexes of what may be named, each under a name that still leads to it."""
        home = self.settings.home
        held = {index.key: index for index in indexes(home) if index.readable}
        seen_at = {Path(index.video) for index in held.values() if not index.is_stream}
        paths = [
            p for p in {*catalog.places(home), *seen_at} if self.folders is None or self.allows(p)
        ]
        paths.sort(key=lambda path: (path in seen_at, path))  # the last of a key's names wins
        keys = catalog.current_keys(home, paths, paths)
        names = {key: str(path) for path, key in keys.items() if key in held}
        files = [held[key].named(name) for key, name in names.items()]
        streams = [held[key] for key in self._streams & held.keys()]
        return sorted(files + streams, key=lambda index: index.video)

    def missing(self, present: Sequence[VideoIndex]) -> list[VideoIndex]:
        """The indexes of files that were in reach, and have been moved or deleted."""
        keys = {index.key for index in present}
        others = (i for i in indexes(self.settings.home) if i.key not in keys and not i.is_stream)
        return [
            index
            for index in others
            if index.readable
            and not os.path.lexists(index.video)
            and self.allows(Path(index.video))
        ]

    def shows(self, key: str) -> bool:
        """Whether what was said of a video may be shown. A stream's is only while it is named."""
        return key in self._streams or not key.startswith(catalog.STREAM)

    def among(self, videos: str | Sequence[str] | None) -> list[str]:
        """What a caller named, or if nothing, all that it may."""
        if videos:
            return self.several(listed(videos))
        if not (names := [index.video for index in self.library()]):
            raise InputError("Nothing has been indexed yet. Add a video first.")
        return names

    def _is_stream(self, video: str) -> bool:
        return catalog.known_stream(self.settings.home, video) in self._streams

    def _place(self, video: str) -> Path:
        path = Path(os.path.expanduser(video))  # noqa: PTH111  this one never raises
        places = [folder / path for folder in self.folders or ()] or [path]
        return next((p for p in places if os.path.lexists(p)), places[0]).absolute()

    def _under(self, video: str) -> list[str]:
        if scheme(video) or self._is_stream(video):
            return [self.one(video)]
        if self.folders is not None:
            return [name for name in find_videos(self.one(video)) if self.allows(Path(name))]
        place = self._place(video)
        seen = [path for path in catalog.places(self.settings.home) if path.is_relative_to(place)]
        return sorted(map(str, self._indexed(seen))) or [self.one(video)]

    def _indexed(self, paths: Sequence[Path]) -> list[Path]:
        """A file that has never been seen is not even read."""
        home = self.settings.home
        known = catalog.places(home)
        seen = [path for path in paths if path in known]
        keys = catalog.current_keys(home, seen, seen)
        return [path for path, key in keys.items() if catalog.index_path(home, key).exists()]

    def _refusal(self, video: str) -> Refused:
        if self.folders is None:
            return Refused(
                f"{video} has not been indexed, and no folder or stream was given for it."
            )
        return Refused(f"{video} is outside the folders and streams that were given.")
