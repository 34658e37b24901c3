"""Results go to stdout and all else to stderr. Text from a video is never markup or control."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scrubjay.clock import format_time
from scrubjay.text import printable

if TYPE_CHECKING:
    from scrubjay.evidence import Answer
    from scrubjay.settings import Settings

SettingsFile = Annotated[
    Path | None, typer.Option("--settings", help="A TOML file of settings.", metavar="FILE")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
MAX_QUOTE = 110


def load_settings(path: Path | None, **given: Any) -> "Settings":
    from scrubjay.settings import Settings

    values = {"settings": path, **given}
    return Settings(**{name: value for name, value in values.items() if value})


def say(text: str, **style: Any) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    typer.secho(printable(text).encode(encoding, "replace").decode(encoding), **style)


def complain(text: str) -> None:
    typer.echo(printable(text), err=True)


def say_json(value: Any, *, indent: int | None = 2) -> None:
    typer.echo(json.dumps(value, indent=indent))


def show_answer(answer: "Answer") -> None:
    say(
        f"{answer.choice}. {answer.text}" if answer.choice and answer.found else answer.text,
        bold=True,
    )
    if answer.choice and not answer.found:
        say(f"The likeliest option is {answer.choice}.")
    for citation in answer.citations:
        quote = " / ".join(citation.text.splitlines())
        quote = quote if len(quote) <= MAX_QUOTE else f"{quote[: MAX_QUOTE - 3]}..."
        when = citation.clock
        if when == format_time(citation.start_s):
            when += f"-{format_time(citation.end_s + 0.5)}"
        say(f"  {when:<11}  {citation.track:<7}  {quote or citation.frame_uri or ''}")
    for note in answer.notes:
        say(f"Note: {note}")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, float | None], None]]:
    """Appears only if there is work. Where stderr is no terminal, it is a line for each tenth."""
    bar: Any = None
    tenths = -1

    def update(done: float, total: float | None) -> None:
        nonlocal bar, tenths
        if not sys.stderr.isatty():
            share = min(done / total, 1.0) if total else 0.0
            if int(10 * share) > tenths:
                tenths = int(10 * share)
                complain(f"{label}: {share:.0%}")
            return
        if bar is None:
            bar = _start_bar(printable(label))
        bar.update(bar.task_ids[0], completed=done, total=total)

    try:
        yield update
    finally:
        if bar is not None:
            bar.stop()


def _start_bar(label: str) -> Any:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    bar.add_task(label, total=None)
    bar.start()
    return bar
