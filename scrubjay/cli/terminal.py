"""Results go to stdout and all else to stderr. Text from a video is never markup or control."""

import json
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scrubjay.clock import format_time
from scrubjay.text import printable

if TYPE_CHECKING:
    from scrubjay.evidence import Answer, Citation, Step
    from scrubjay.settings import Settings

SettingsFile = Annotated[
    Path | None, typer.Option("--settings", help="A TOML file of settings.", metavar="FILE")
]
ModelName = Annotated[
    str | None,
    typer.Option(
        "--model", help="A model to lead: a name, a folder or ADDRESS#NAME.", metavar="MODEL"
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Since = Annotated[str | None, typer.Option(help="Recorded on or after.", metavar="DATE")]
Until = Annotated[str | None, typer.Option(help="Recorded on or before.", metavar="DATE")]
Page = Annotated[Path | None, typer.Option(help="Also save it as a web page.", metavar="FILE")]
Ray = Annotated[str | None, typer.Option(help="Run on this cluster.", metavar="ADDRESS|local")]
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


class Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if _held is None:
            complain(record.getMessage())
        else:
            _held.append(record.getMessage())


_held: list[str] | None = None


@contextmanager
def notes_last() -> Iterator[None]:
    """Holds warnings back, so that an answer is the first thing to read."""
    global _held
    _held = held = list[str]()
    try:
        yield
    finally:
        _held = None
        for note in held:
            complain(f"Note: {note}")


def say_json(value: Any, *, indent: int | None = 2) -> None:
    typer.echo(json.dumps(value, indent=indent))


def show_answer(answer: "Answer", *, named: bool = False) -> None:
    say(
        f"{answer.choice}. {answer.text}" if answer.choice and answer.found else answer.text,
        bold=True,
    )
    if answer.choice and not answer.found:
        say(f"The likeliest option is {answer.choice}.")
    show_citations(answer.citations, named=named)
    for note in answer.notes:
        say(f"Note: {note}")
    if usage := answer.usage:
        tokens = f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"
        complain(f"{usage.calls} model call{'s' * (usage.calls != 1)}, {tokens}.")


def show_step(step: "Step") -> None:
    arguments = ", ".join(f"{name}={value}" for name, value in step.arguments.items())
    complain(" ".join(f"{step.action}({arguments})".split())[: 2 * MAX_QUOTE])


def show_citations(citations: Sequence["Citation"], *, named: bool) -> None:
    for citation in citations:
        quote = " / ".join(citation.text.splitlines())
        quote = quote if len(quote) <= MAX_QUOTE else f"{quote[: MAX_QUOTE - 3]}..."
        when = citation.clock
        if when == format_time(citation.start_s):
            when += f"-{format_time(citation.end_s + 0.5)}"
        path = Path(citation.video)
        place = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        video = f"{place}  " if named else ""
        say(f"  {video}{when:<11}  {citation.track:<7}  {quote or citation.frame_uri or ''}")


@contextmanager
def typing_out(*, enabled: bool) -> Iterator[Callable[[str], None]]:
    """On a terminal, shows an answer as it is written, until the whole one takes its place."""
    live: Any = None
    so_far = ""

    def show(more: str) -> None:
        nonlocal live, so_far
        if enabled and sys.stdout.isatty():
            from rich.live import Live
            from rich.text import Text

            if live is None:
                (live := Live(transient=True, auto_refresh=False)).start()
            live.update(Text(so_far := so_far + printable(more), "bold"), refresh=True)

    try:
        yield show
    finally:
        if live is not None:
            live.stop()


class Bars:
    """One bar at a time, and only if there is work. Off a terminal, a line for each tenth."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._label, self._tenths = "", -1

    def update(self, label: str, done: float, total: float | None) -> None:
        if label != self._label:
            self.close()
            self._label = label
        share = min(done / total, 1.0) if total else 0.0
        if not sys.stderr.isatty():
            if int(10 * share) > self._tenths:
                self._tenths = int(10 * share)
                complain(f"{label}: {share:.0%}")
        elif share == 1:
            self.close()
        else:
            self._bar = self._bar or _start_bar(printable(label))
            self._bar.update(self._bar.task_ids[0], completed=done, total=total)

    def of(self, label: str) -> Callable[[float, float | None], None]:
        return partial(self.update, label)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
        self._bar, self._tenths = None, -1


def progress_bars() -> AbstractContextManager[Bars]:
    return closing(Bars())


@contextmanager
def indexing_bar(videos: Sequence[str]) -> Iterator[Callable[[float, float | None], None]]:
    from scrubjay.addresses import shown

    with progress_bars() as bars:
        yield bars.of(f"Indexing {Path(shown(videos[0])).name}" if len(videos) == 1 else "Indexing")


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
