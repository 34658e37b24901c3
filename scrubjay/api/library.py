"""Indexing, listing, searching and forgetting."""

import logging
from collections.abc import Callable
from typing import Literal

from scrubjay.addresses import shown
from scrubjay.errors import InputError
from scrubjay.evidence import Citation
from scrubjay.index.listing import Entry, entries
from scrubjay.ingest.files import Indexed, Progress, quietly
from scrubjay.library.indexing import BatchProgress, Outcome, announced_batch
from scrubjay.library.scope import Day, Period, named, whole_library
from scrubjay.library.sources import Video, Videos, find_videos, listed, local_file
from scrubjay.models.registry import Models
from scrubjay.scale.archive import Archive
from scrubjay.scale.sharing import SharedCopies, SharingIndexer, finders
from scrubjay.settings import Settings, require_known
from scrubjay.text import terms
from scrubjay.toolbox import Tools

logger = logging.getLogger("scrubjay")

MAX_QUERY_CHARACTERS = 1000
MAX_RESULTS = 200


def index_video(
    video: Video,
    *,
    settings: Settings | None = None,
    tools: Tools = (),
    progress: Progress = quietly,
) -> Indexed:
    """Brings every track of a file up to date. It does nothing if they are."""
    settings = settings or Settings()
    return SharingIndexer.under(settings, tools).whole(local_file(video, settings.home), progress)


def index_videos(
    paths: Videos,
    *,
    ray: str | None = None,
    settings: Settings | None = None,
    tools: Tools = (),
    progress: BatchProgress = lambda *_: None,
    on_done: Callable[[Outcome], None] = lambda _: None,
) -> list[Outcome]:
    """Indexes files and folders, going on past a bad video. `ray` is an address, or "local"."""
    settings, videos = settings or Settings(), find_videos(paths)
    if ray:
        from scrubjay.scale.indexing import index_on

        batch = index_on(ray, videos, settings, list(tools), progress)
    else:
        batch = SharingIndexer.under(settings, tools).batch(videos, progress)
    outcomes = []
    with announced_batch(settings.home):
        for outcome in batch:
            outcomes.append(outcome)
            on_done(outcome)
    return outcomes


def list_videos(*, settings: Settings | None = None) -> list[Entry]:
    return entries((settings or Settings()).home)


def search(
    query: str,
    videos: Videos | None = None,
    *,
    by: Literal["both", "words", "look"] = "both",
    since: Day = None,
    until: Day = None,
    limit: int = 10,
    index: bool = True,
    settings: Settings | None = None,
    tools: Tools = (),
    progress: Progress = quietly,
) -> list[Citation]:
    """Moments that match, best first, in some files, folders and streams or the whole library.

    Unless `index` is False, what is new among the videos named is indexed first.
    """
    from scrubjay.library.matches import KINDS
    from scrubjay.library.search import search as search_in

    if len(query) > MAX_QUERY_CHARACTERS or not terms(query):
        raise InputError(
            f"Give something to search for, in up to {MAX_QUERY_CHARACTERS} characters."
        )
    if not 1 <= limit <= MAX_RESULTS:
        raise InputError(f"The limit cannot be {limit}. Choose from 1 to {MAX_RESULTS}.")
    require_known(by, ["both", *KINDS], "way to search")
    settings, period = settings or Settings(), Period.of(since, until)
    if videos is None:
        scope = whole_library(settings.home, period)
    else:
        scope = named(
            listed(videos), period, SharingIndexer.under(settings, tools), progress, indexing=index
        )
    models = Models(settings)
    found = search_in(
        query, scope, models, finders(models), kinds=KINDS if by == "both" else [by], limit=limit
    )
    for note in scope.notes:
        logger.warning("%s", note)
    return found


def forget(video: Video, *, archive: bool = False, settings: Settings | None = None) -> None:
    """Removes all that is stored of a video, a stream or a folder's videos, but not your files.

    Others may rely on the shared archive, so its copy is removed only with `archive`.
    """
    from scrubjay.library import forgetting

    settings, [name] = settings or Settings(), listed(video)
    if archive and not settings.archive:
        raise InputError("No archive is set, so nothing can be removed from one.")
    shared = Archive(settings.archive) if archive and settings.archive else None
    advice = "Add --archive to remove it from the shared archive." if settings.archive else ""
    if not forgetting.forget(name, settings.home, SharedCopies(settings, shared)):
        advice = "See `scrubjay list`." if archive or not advice else advice
        raise InputError(f"Nothing is stored of {shown(name)}. {advice}")
    if advice and not archive:
        logger.warning("%s", advice)


def mirror(*, settings: Settings | None = None, progress: Progress = quietly) -> int:
    """Makes Chroma's copy match the indexes, and returns how many videos it had to copy."""
    from scrubjay.scale.chroma import Mirror

    return Mirror(Models(settings or Settings())).rebuild(progress)
