"""Removing all that is stored of a video: its index and cache, and every copy of them."""

import shutil
from pathlib import Path

from scrubjay.errors import InputError
from scrubjay.index import catalog
from scrubjay.index.database import explained
from scrubjay.library.sources import DOWNLOADS, UPLOADS, download_folder, scheme, shown
from scrubjay.library.volumes import volumes
from scrubjay.models.cast import Models


def forget(video: str, models: Models) -> None:
    """By a stream's name, an address, a folder, a file's content, or the path that a file had."""
    settings, home = models.settings, models.settings.home
    place = download_folder(video, home) if scheme(video) else Path(video).expanduser().absolute()
    name = video if scheme(video) else str(place)
    held = {volume.key: volume for volume in volumes(home)}
    keys: set[str | None] = {stream} if (stream := catalog.known_stream(home, video)) else set()
    if video and not stream:
        keys |= set(catalog.current_keys(home, [place], [place]).values())
        keys |= {
            key
            for key, volume in held.items()
            if video in (key, volume.video) or Path(volume.video).is_relative_to(place)
        }
    archive = None
    if settings.archive:
        from scrubjay.library.archive import Archive

        archive = Archive(settings.archive)
        keys.add(archive.receipt(name).get("key"))
    found = False
    for key in filter(None, keys):
        folder = catalog.folder(home, key)
        if catalog.is_being_written(folder):
            raise InputError(f"{shown(video)} is being indexed or watched. Stop that first.")
        # The copies go first: if one cannot be reached, the same command can be run again.
        volume = held.get(key)
        if url := settings.chroma_url or (volume and volume.facts.get("mirror", [None])[0]):
            from scrubjay.library.chroma import Mirror

            found |= Mirror(Models(settings.but(chroma_url=url))).remove(key)
        if archive:
            found |= archive.remove(key, name)
        found |= _remove(folder)
        for path, then in catalog.places(home).items():
            if then == key and path.parent.parent in (home / DOWNLOADS, home / UPLOADS):
                _remove(path.parent)
        catalog.forget_key(home, key)
    if not ((scheme(video) and _remove(place)) or found):
        raise InputError(f"Nothing is stored of {shown(video)}. See `scrubjay list`.")


def _remove(folder: Path) -> bool:
    if not folder.exists():
        return False
    with explained(folder):
        shutil.rmtree(folder)
    return True
