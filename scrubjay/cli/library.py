from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from scrubjay.cli.terminal import (
    AsJson,
    Ray,
    SettingsFile,
    Since,
    Until,
    complain,
    indexing_bar,
    load_settings,
    progress_bars,
    say,
    say_json,
    show_citations,
)
from scrubjay.clock import format_time

if TYPE_CHECKING:
    from scrubjay.library.indexing import Outcome


class By(StrEnum):
    both = "both"
    words = "words"
    look = "look"


def index(
    paths: Annotated[list[str], typer.Argument(help="Files, folders or addresses.")],
    captions: Annotated[bool, typer.Option("--captions", help="Also caption each event.")] = False,
    ray: Ray = None,
    as_json: AsJson = False,
    settings: SettingsFile = None,
) -> None:
    """Index videos ahead of time. What is already done is skipped."""
    from scrubjay.api.library import index_videos

    def report(outcome: "Outcome") -> None:
        bars.close()
        if outcome.indexed is None:
            return complain(f"Error: {outcome.error}")
        if not as_json:
            state = "indexed" if outcome.indexed.worked else "already indexed"
            say(f"{outcome.video}: {state}, {format_time(outcome.indexed.duration_s or 0)}")
        for note in outcome.indexed.notes:
            complain(f"Note: {note}")
        return None

    chosen = load_settings(settings, captions=captions)
    with progress_bars() as bars:
        outcomes = index_videos(
            paths, ray=ray, settings=chosen, progress=bars.update, on_done=report
        )
    if as_json:
        say_json([{"video": o.video} | asdict(o.indexed) for o in outcomes if o.indexed])
    if failed := [outcome.video for outcome in outcomes if outcome.error]:
        complain(f"Failed: {', '.join(failed)}")
        raise typer.Exit(1)


def search(
    query: str,
    videos: Annotated[
        list[str] | None, typer.Argument(help="Files, folders or streams. Default: the library.")
    ] = None,
    by: Annotated[By, typer.Option(case_sensitive=False)] = By.both,
    since: Since = None,
    until: Until = None,
    limit: int = 10,
    as_json: AsJson = False,
    settings: SettingsFile = None,
) -> None:
    """Find moments by their words or their look."""
    from scrubjay.api import library

    with indexing_bar(videos or []) as progress:
        found = library.search(
            query, videos or None, by=by.value, since=since, until=until, limit=limit,
            settings=load_settings(settings), progress=progress,
        )  # fmt: skip
    if as_json:
        say_json([citation.model_dump(mode="json") for citation in found])
    elif found:
        show_citations(found, named=True)
    else:
        complain("Nothing matches.")


def list_videos(as_json: AsJson = False, settings: SettingsFile = None) -> None:
    """List what has been indexed."""
    from scrubjay.index.listing import entries

    found = entries(load_settings(settings).home)
    if as_json:
        say_json([asdict(entry) for entry in found])
        return
    for entry in found:
        length, size = format_time(entry.duration_s), f"{entry.size_bytes / 1e6:.1f} MB"
        say(f"{entry.recorded[:10]:<10} {length:>9}  {size:>10}  {entry.state:<9}  {entry.video}")
    if not found:
        complain("Nothing has been indexed yet.")


def forget(
    videos: Annotated[list[str], typer.Argument(help="Files, folders, addresses or streams.")],
    archive: Annotated[
        bool, typer.Option("--archive", help="Also remove it from the shared archive.")
    ] = False,
    settings: SettingsFile = None,
) -> None:
    """Remove all that is stored of a video or stream. Your own file is left alone."""
    from scrubjay.addresses import shown
    from scrubjay.api import library

    chosen = load_settings(settings)
    for video in videos:
        library.forget(video, archive=archive, settings=chosen)
        say(f"Forgot {shown(video)}")


def mirror(settings: SettingsFile = None) -> None:
    """Rebuild the Chroma server's copy from the indexes."""
    from scrubjay.api import library

    with progress_bars() as bars:
        copied = library.mirror(settings=load_settings(settings), progress=bars.of("Copying"))
    say(f"Copied {copied} videos. The server is up to date.")
