from pathlib import Path
from typing import Annotated

import typer

from scrubjay.cli.terminal import (
    AsJson,
    SettingsFile,
    load_settings,
    progress_bar,
    say_json,
    show_answer,
)


def ask(
    video: Annotated[str, typer.Argument(help="A file, or the name of a stream.")],
    question: str,
    option: Annotated[
        list[str] | None, typer.Option(help="One possible answer. Repeat for each.", metavar="TEXT")
    ] = None,
    at: Annotated[
        str | None, typer.Option(help="Ask at this moment, using nothing later.", metavar="TIME")
    ] = None,
    as_json: AsJson = False,
    settings: SettingsFile = None,
) -> None:
    """Answer a question, citing the moments that the answer rests on."""
    from scrubjay import api

    with progress_bar(f"Indexing {Path(video).name}") as progress:
        answer = api.ask(
            video, question, option, at, settings=load_settings(settings), progress=progress
        )
    if as_json:
        say_json(answer.model_dump(mode="json"))
    else:
        show_answer(answer)
