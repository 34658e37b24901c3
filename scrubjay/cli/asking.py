import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from scrubjay.cli.terminal import (
    AsJson,
    ModelName,
    Page,
    SettingsFile,
    Since,
    Until,
    complain,
    indexing_bar,
    load_settings,
    notes_last,
    say_json,
    show_answer,
    show_step,
    typing_out,
)
from scrubjay.errors import InputError, ScrubjayError

if TYPE_CHECKING:
    from scrubjay.api.asking import Conversation
    from scrubjay.evidence import Answer

Videos = Annotated[list[str], typer.Argument(help="Files, folders, addresses or streams' names.")]


def ask(
    videos: Videos,
    question: str,
    option: Annotated[
        list[str] | None, typer.Option(help="One possible answer. Repeat for each.", metavar="TEXT")
    ] = None,
    at: Annotated[
        str | None, typer.Option(help="Ask at this moment, using nothing later.", metavar="TIME")
    ] = None,
    since: Since = None,
    until: Until = None,
    page: Page = None,
    as_json: AsJson = False,
    model: ModelName = None,
    settings: SettingsFile = None,
) -> None:
    """Answer a question, citing the moments that the answer rests on."""
    from scrubjay.api.asking import Conversation

    talk = Conversation(
        videos, since=since, until=until, settings=load_settings(settings, model=model)
    )
    answer = _answer(talk, videos, question, option, at, as_json=as_json)
    if page:
        answer.save(page)


def chat(
    videos: Videos,
    since: Since = None,
    until: Until = None,
    model: ModelName = None,
    settings: SettingsFile = None,
) -> None:
    """Ask question after question, each of which may follow up on the last."""
    from scrubjay.api.asking import Conversation

    talk = Conversation(
        videos, since=since, until=until, settings=load_settings(settings, model=model)
    )
    if typed := sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  gives input() editing and history
        complain("Type a question. Ctrl-D ends.")
    while True:
        try:
            if question := input("> " * typed).strip():
                _answer(talk, videos, question, None, None, as_json=False)
        except (EOFError, KeyboardInterrupt):
            return
        except ScrubjayError as error:
            if not (talk.messages or isinstance(error, InputError)):
                raise
            complain(f"Error: {error}")


@notes_last()
def _answer(
    talk: "Conversation",
    videos: list[str],
    question: str,
    options: list[str] | None,
    at: str | None,
    *,
    as_json: bool,
) -> "Answer":
    with indexing_bar(videos) as progress, typing_out(enabled=not as_json) as on_text:
        answer = talk.ask(
            question, options, at, progress=progress, on_text=on_text, on_step=show_step
        )
    if as_json:
        say_json(answer.model_dump(mode="json"))
    else:
        show_answer(
            answer, named=len(videos) > 1 or any(c.video != videos[0] for c in answer.citations)
        )
    return answer
