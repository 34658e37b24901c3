from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from scrubjay.cli.terminal import (
    AsJson,
    SettingsFile,
    complain,
    load_settings,
    progress_bar,
    say,
    say_json,
)
from scrubjay.clock import format_time
from scrubjay.errors import ScrubjayError


class Format(StrEnum):
    json = "json"
    srt = "srt"
    vtt = "vtt"


def index(
    paths: Annotated[list[Path], typer.Argument(help="Files, or folders of them.")],
    captions: Annotated[bool, typer.Option("--captions", help="Also caption each event.")] = False,
    as_json: AsJson = False,
    settings: SettingsFile = None,
) -> None:
    """Index videos ahead of time. What is already done is skipped."""
    from scrubjay import api

    chosen, failed, done = load_settings(settings, captions=captions), [], []
    for path in api.find_videos(paths):
        try:
            with progress_bar(f"Indexing {path.name}") as progress:
                indexed = api.index_video(path, settings=chosen, progress=progress)
        except ScrubjayError as error:
            complain(f"Error: {error}")
            failed.append(path)
            continue
        done.append({"video": str(path)} | asdict(indexed))
        if not as_json:
            state = "indexed" if indexed.worked else "already indexed"
            say(f"{path}: {state}, {format_time(indexed.duration_s or 0)}")
        for note in indexed.notes:
            complain(f"Note: {note}")
    if as_json:
        say_json(done)
    if failed:
        complain(f"Failed: {', '.join(map(str, failed))}")
        raise typer.Exit(1)


def export(
    video: Annotated[str, typer.Argument(help="A file, or the name of a stream.")],
    track: Annotated[str, typer.Option(help="speech, text, caption, or a tool's own.")] = "speech",
    form: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.json,
    settings: SettingsFile = None,
) -> None:
    """Print a track with its times."""
    from scrubjay import api
    from scrubjay.text import printable

    chosen = load_settings(settings)
    with progress_bar(f"Indexing {Path(video).name}") as progress:
        records = api.export(video, track.lower(), settings=chosen, progress=progress)
    for note in api.notes(video, settings=chosen):
        complain(f"Note: {note}")
    rows = [(round(r.start_s, 3), round(r.end_s, 3), r.text) for r in records]
    if form == Format.json:
        say_json([dict(zip(("start_s", "end_s", "text"), row, strict=True)) for row in rows])
    else:
        from scrubjay.media.subtitles import Cue, write_subtitles

        cues = [Cue(start_s, end_s, printable(text)) for start_s, end_s, text in rows]
        typer.echo(write_subtitles(cues, form).encode(), nl=False)


def list_videos(as_json: AsJson = False, settings: SettingsFile = None) -> None:
    """List what has been indexed."""
    from scrubjay.index.library import entries

    found = entries(load_settings(settings).home)
    if as_json:
        say_json([asdict(entry) for entry in found])
        return
    for entry in found:
        size = f"{entry.size_bytes / 1e6:.1f} MB"
        say(f"{format_time(entry.duration_s):>9}  {size:>10}  {entry.state:<9}  {entry.video}")
    if not found:
        complain("Nothing has been indexed yet.")


def forget(
    videos: Annotated[list[str], typer.Argument(help="Files, or the names of streams.")],
    settings: SettingsFile = None,
) -> None:
    """Remove all that is stored of a video or stream. The video's own file is left alone."""
    from scrubjay.index import library

    home = load_settings(settings).home
    for video in videos:
        library.forget(home, video)
        say(f"Forgot {video}")
