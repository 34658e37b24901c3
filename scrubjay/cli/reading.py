import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from scrubjay.cli.terminal import (
    AsJson,
    ModelName,
    Page,
    SettingsFile,
    complain,
    indexing_bar,
    load_settings,
    say,
    say_json,
    show_answer,
)
from scrubjay.errors import InputError
from scrubjay.text import printable

Video = Annotated[str, typer.Argument(help="A file, an address, or the name of a stream.")]


class Format(StrEnum):
    json = "json"
    srt = "srt"
    vtt = "vtt"


def export(
    video: Video,
    track: Annotated[
        str, typer.Option(help="speech, text, caption, sightings, alerts, or a tool's own.")
    ] = "speech",
    form: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.json,
    settings: SettingsFile = None,
) -> None:
    """Print a track with its times."""
    from scrubjay.api import reading

    chosen = load_settings(settings)
    with indexing_bar([video]) as progress:
        records = reading.export(video, track.lower(), settings=chosen, progress=progress)
    for note in reading.notes(video, settings=chosen):
        complain(f"Note: {note}")
    rows = [(round(r.start_s, 3), round(r.end_s, 3), r.text) for r in records]
    if form == Format.json:
        say_json([dict(zip(("start_s", "end_s", "text"), row, strict=True)) for row in rows])
    else:
        from scrubjay.media.subtitles import Cue, write_subtitles

        cues = [Cue(start_s, end_s, printable(text)) for start_s, end_s, text in rows]
        typer.echo(write_subtitles(cues, form).encode(), nl=False)


def summarize(
    video: Video,
    page: Page = None,
    as_json: AsJson = False,
    model: ModelName = None,
    settings: SettingsFile = None,
) -> None:
    """Give a video's chapters and a summary."""
    from scrubjay.api import reading

    with indexing_bar([video]) as progress:
        chosen = load_settings(settings, model=model)
        summary = reading.summarize(video, settings=chosen, progress=progress)
    if as_json:
        say_json(summary.model_dump(mode="json"))
    else:
        say(f"{summary.text}\n")
        for chapter in summary.chapters:
            say(f"{chapter.clock:>7}  {chapter.title}")
    for note in summary.notes:
        complain(f"Note: {note}")
    if page:
        summary.save(page)


def clip(
    video: Annotated[str, typer.Argument(help="A file, a folder, an address or a stream.")],
    question: Annotated[
        str | None, typer.Argument(help="Cut the moments its answer cites.")
    ] = None,
    span: Annotated[
        list[str] | None, typer.Option(help="Or cut this. Repeat for each.", metavar="1:30-2:00")
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="Default: a new clip.mp4.")
    ] = None,
    settings: SettingsFile = None,
) -> None:
    """Cut the moments that an answer cites to one playable file."""
    from scrubjay.api import asking, reading

    chosen = load_settings(settings)
    moments: Any = [tuple(re.split(r"\s*(?:[-–—]|to)\s*", text)) for text in span or ()]
    if bool(question) == bool(span) or any(len(edges) != 2 for edges in moments):
        raise InputError("Give either a question, or spans such as --span 1:30-2:00.")
    if question:
        with indexing_bar([video]) as progress:
            moments = asking.ask(video, question, settings=chosen, progress=progress)
        show_answer(moments)
    unused = (Path(f"clip{f'-{n}' * (n > 1)}.mp4") for n in range(1, 10**6))
    out = out or next(path for path in unused if not path.exists())
    margin_s = reading.MARGIN_S if question else 0.0
    say(f"Wrote {reading.clip(moments, out, video=video, margin_s=margin_s, settings=chosen)}")
