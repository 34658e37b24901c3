"""Removing all that is stored of a video.

What leads to a thing is removed after the thing itself, so a run that is killed can be run again.
Nothing is written until space has been freed, so it works on a full disk.
"""

import logging
import shutil
from contextlib import suppress
from pathlib import Path

from scrubjay.errors import InputError, MediaError, StoreError
from scrubjay.index import catalog
from scrubjay.index.database import explained
from scrubjay.library.archive import Archive
from scrubjay.library.receipts import delete_kept, is_upload, kept_video
from scrubjay.library.sources import download_folder, scheme, shown
from scrubjay.library.volumes import Volume, volumes
from scrubjay.models.cast import Models

logger = logging.getLogger("scrubjay")


def forget(video: str, models: Models, *, from_archive: bool) -> None:
    """By a stream's name, an address, a folder, a file's content, or the path that a file had."""
    settings, home = models.settings, models.settings.home
    if from_archive and not settings.archive:
        raise InputError("No archive is set, so nothing can be removed from one.")
    place = download_folder(video, home) if scheme(video) else Path(video).expanduser().absolute()
    name = video if scheme(video) else str(place)
    held = {volume.key: volume for volume in volumes(home)}
    keys = _keys(video, place, home, held) if video else set()
    places = catalog.places(home)
    archive = Archive(settings.archive) if settings.archive and from_archive else None
    if archive and (published := archive.receipt(name).get("key")):
        keys.add(published)
    if any(catalog.is_being_written(catalog.folder(home, key)) for key in keys):
        raise InputError(f"{shown(video)} is being indexed or watched. Stop that first.")
    found = False
    for key in keys:
        # The copies go first: if one cannot be reached, the same command can be run again.
        found |= _release_from_chroma(key, held.get(key), models, archive)
        found |= bool(archive and archive.remove(key, name))
        for path in (path for path, then in places.items() if then == key):
            found |= _remove_kept(path, home)
        found |= _remove_index(catalog.folder(home, key))
    for key in keys & set(places.values()):
        catalog.forget_key(home, key)
    if scheme(video) and (download := kept_video(place, home)):
        found |= _remove_kept(download, home)
    if not found:
        advice = "Add --archive to remove it from the archive." if settings.archive else ""
        raise InputError(f"Nothing is stored of {shown(video)}. {advice or 'See `scrubjay list`.'}")
    if settings.archive and not archive:
        logger.warning("The shared archive was left as it is. Add --archive to remove it there.")


def _keys(video: str, place: Path, home: Path, held: dict[str, Volume]) -> set[str]:
    with suppress(InputError):  # it is not a stream's name
        if catalog.folder(home, key := catalog.stream_key(video)).exists() and not place.is_file():
            return {key}
    keys = {
        key
        for key, volume in held.items()
        if video in (key, volume.video) or Path(volume.video).is_relative_to(place)
    }
    # A run that was killed may have removed an index, and not yet the files beside it.
    places = catalog.places(home).items()
    keys |= {key for path, key in places if key not in held and path.is_relative_to(place)}
    with suppress(MediaError):  # it is not a file
        try:
            keys.add(catalog.file_key(home, place))
        except StoreError:
            keys.add(catalog.fresh_key(home, place))
    return keys


def _release_from_chroma(
    key: str, volume: Volume | None, models: Models, archive: Archive | None
) -> bool:
    settings = models.settings
    if not (url := settings.chroma_url or (volume and volume.facts.get("mirror", [None])[0])):
        return False
    from scrubjay.library.chroma import Mirror, archive_owner, home_owner

    owners = [home_owner(settings.home), *([archive_owner(archive.address)] if archive else [])]
    return Mirror(Models(settings.but(chroma_url=url))).release(key, owners)


def _remove_kept(path: Path, home: Path) -> bool:
    if kept_video(path.parent, home) == path:
        with explained(path):
            delete_kept(path)
        return True
    if is_upload(path, home):
        logger.warning("%s may be an upload, but has no receipt. Delete it yourself.", path)
    return False


def _remove_index(folder: Path) -> bool:
    if not folder.exists():
        return False
    with explained(folder):
        for part in folder.iterdir():
            if part.is_dir() and not part.is_symlink():
                shutil.rmtree(part, ignore_errors=True)  # a question may be adding to its cache
        (folder / catalog.INDEX).unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        if folder.exists():  # this time, a failure is reported
            shutil.rmtree(folder)
    return True
