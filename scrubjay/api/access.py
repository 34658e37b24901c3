"""What a caller who is not the user, such as a browser or an agent, may name."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from scrubjay.errors import InputError, ScrubjayError
from scrubjay.index import catalog
from scrubjay.library.sources import (
    DOWNLOADS,
    UPLOADS,
    WEB,
    Video,
    find_videos,
    listed,
    scheme,
    shown,
)
from scrubjay.library.volumes import Volume, volumes
from scrubjay.settings import Settings


class Refused(ScrubjayError):
    """The caller named something outside what it was given."""


class Access:
    """With `folders` of None, any local file. Streams, uploads and downloads are always allowed."""

    def __init__(self, folders: Iterable[Video] | None, settings: Settings, *, urls: bool) -> None:
        self.settings, self.urls = settings, urls
        self.folders = (
            None if folders is None else [Path(f).expanduser().resolve() for f in folders]
        )
        for folder in self.folders or ():
            if not folder.is_dir():
                raise InputError(f"{folder} is not a folder.")
        self._own = [(settings.home / name).resolve() for name in (UPLOADS, DOWNLOADS)]

    def one(self, video: str) -> str:
        """The name to open. The refusal is the same whether or not the file exists."""
        if scheme(video):
            if self.urls and scheme(video) in WEB:
                return video
            raise Refused(f"{shown(video)} is not fetched. Web addresses need --allow-urls.")
        if catalog.known_stream(self.settings.home, video):
            return video
        path = Path(os.path.expanduser(video))  # noqa: PTH111  this one never raises
        places = [folder / path for folder in self.folders or ()] or [path]
        place = next((p for p in places if os.path.lexists(p)), places[0]).absolute()
        if not self.allows(place):
            raise Refused(f"{video} is outside the folders that were given.")
        return str(place)

    def several(self, videos: Sequence[str]) -> list[str]:
        """Folders are opened here, since a link inside one may lead out of it."""
        found = find_videos([self.one(video) for video in videos])
        streams = [video for video in found if catalog.known_stream(self.settings.home, video)]
        allowed = [v for v in found if v in streams or scheme(v) or self.allows(Path(v))]
        if not allowed:
            raise Refused("Those videos are outside the folders that were given.")
        return allowed

    def allows(self, path: Path) -> bool:
        if self.folders is None:
            return True
        try:
            real = path.resolve()
        except (OSError, ValueError, RuntimeError):
            return False
        return any(real.is_relative_to(folder) for folder in (*self.folders, *self._own))

    def library(self) -> list[Volume]:
        """The indexes of what may be named, each under a name that still leads to it."""
        home = self.settings.home
        held = {volume.key: volume for volume in volumes(home) if volume.readable}
        seen_at = {Path(volume.video) for volume in held.values() if not volume.is_stream}
        paths = [path for path in {*catalog.places(home), *seen_at} if self.allows(path)]
        paths.sort(key=lambda path: (path in seen_at, path))  # the last of a key's names wins
        keys = catalog.current_keys(home, paths, paths)
        names = {key: str(path) for path, key in keys.items() if key in held}
        found = [v for v in held.values() if v.is_stream] + [
            held[k].named(n) for k, n in names.items()
        ]
        return sorted(found, key=lambda volume: volume.video)

    def among(self, videos: str | Sequence[str] | None) -> list[str]:
        """What a caller named, or if nothing, all that it may."""
        if videos:
            return self.several(listed(videos))
        if not (names := [volume.video for volume in self.library()]):
            raise InputError("Nothing has been indexed yet. Add a video first.")
        return names
