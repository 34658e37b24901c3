"""The `scrubjay` command. Each subcommand imports what it needs, so that the others start fast."""

import gc
import logging
import os
import sys

import typer

from scrubjay.cli import asking, evaluating, library, models, reading, serving, watching
from scrubjay.cli.allocator import reuse_freed_memory
from scrubjay.cli.terminal import Notes, complain
from scrubjay.errors import ScrubjayError

app = typer.Typer(
    help="Ask long videos and live streams questions, with local models and cited moments.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(asking.ask)
app.command()(asking.chat)
app.command()(library.search)
app.command()(reading.summarize)
app.command()(reading.clip)
app.command()(reading.export)
app.command()(library.index)
app.command("list")(library.list_videos)
app.command()(library.forget)
app.command()(library.mirror)
app.command()(watching.watch)
app.command()(serving.serve)
app.command()(serving.mcp)
app.command("eval")(evaluating.evaluate)
app.command()(evaluating.compare)
app.command()(models.train_ranker)
app.command()(models.doctor)

# These run for long, with buffers of ever new sizes, which a heap that is kept cannot reuse.
_GIVING_MEMORY_BACK = {"watch", "serve", "mcp", "chat", "train-ranker"}

# Importing torch and transformers makes millions of objects, which are in use until the end.
GC_ALLOCATIONS = 100_000


def main() -> None:
    # A file called -draft.mp4 is a file, not five options.
    arguments = [
        f"./{word}" if word.startswith("-") and "." in word and os.path.isfile(word) else word  # noqa: PTH113
        for word in sys.argv[1:]
    ]
    if not _GIVING_MEMORY_BACK & set(arguments[:1]):
        reuse_freed_memory()
    gc.set_threshold(GC_ALLOCATIONS)
    logging.getLogger("scrubjay").addHandler(Notes())
    try:
        app(arguments, prog_name="scrubjay")
    except ScrubjayError as error:
        complain(f"Error: {error}")
        sys.exit(1)
    finally:
        gc.freeze()  # or the interpreter would search them all for cycles, several times, as it exits
