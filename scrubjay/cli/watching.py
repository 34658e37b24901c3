import signal
import sys
import threading
from contextlib import ExitStack, suppress
from itertools import zip_longest
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Annotated

import typer

from scrubjay.cli.terminal import (
    AsJson,
    ModelName,
    SettingsFile,
    complain,
    load_settings,
    say,
    say_json,
    show_answer,
)
from scrubjay.errors import InputError

if TYPE_CHECKING:
    from scrubjay.api.asking import Conversation
    from scrubjay.live.notify import Alert
    from scrubjay.live.session import Session


def watch(
    sources: Annotated[
        list[str],
        typer.Argument(help="An rtsp, rtmp or http address, a live page, 'webcam', or a file."),
    ],
    name: Annotated[
        list[str] | None,
        typer.Option(help="Ask by this name; its index carries on. Give one for each source."),
    ] = None,
    alert: Annotated[
        list[str] | None, typer.Option(help="Report when this comes true.", metavar="CONDITION")
    ] = None,
    webhook: Annotated[str | None, typer.Option(help="POST alerts here.", metavar="URL")] = None,
    audio: Annotated[bool, typer.Option(help="Transcribe and record the sound.")] = True,
    record: Annotated[bool, typer.Option(help="Keep a rolling recording.")] = True,
    follow: Annotated[bool, typer.Option("--follow", help="The file is still growing.")] = False,
    as_json: AsJson = False,
    model: ModelName = None,
    settings: SettingsFile = None,
) -> None:
    """Watch cameras or streams, and ask as they run."""
    from scrubjay.api.asking import Conversation
    from scrubjay.live.session import Session

    if name and len(name) != len(sources):
        raise InputError(
            f"There are {len(sources)} sources and {len(name)} names. Give one --name for each."
        )

    def report(found: "Alert") -> None:
        if as_json:
            say_json(found.model_dump(mode="json"), indent=None)
        else:
            detail = " / ".join(found.text.splitlines()) or found.frame_uri or ""
            place = f" on {found.video}" * (len(sources) > 1)
            say(f"Alert at {found.clock}{place}: {found.condition}  {detail}", fg="yellow")

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    chosen, sessions = load_settings(settings, model=model), []
    with ExitStack() as stack:
        for source, own in zip_longest(sources, name or ()):
            session = Session(
                source, name=own, audio=audio, follow=follow, record=record, alerts=alert or (),
                on_alert=report, webhook=webhook, settings=chosen,
            )  # fmt: skip
            sessions.append(stack.enter_context(session))
        names = [session.name for session in sessions]
        with suppress(KeyboardInterrupt):
            complain(f"Watching as {', '.join(names)}. Type a question, or press Ctrl-C to stop.")
            talk = Conversation(names, settings=chosen, graph=session.graph)
            _answer_prompts(sessions, talk, as_json=as_json)
    for session in sessions:
        for track, seconds in session.status.skipped_s.items():
            complain(f"To keep up, the {track} track skipped {seconds:.0f} s.")
        complain(f"Stopped. Ask it later with: scrubjay ask '{session.name}' QUESTION")


def _answer_prompts(sessions: list["Session"], talk: "Conversation", *, as_json: bool) -> None:
    lines = SimpleQueue[str]()

    def listen() -> None:
        # Unbuffered, or this thread would hold stdin's lock when the interpreter exits.
        with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as typed:
            for line in typed:
                lines.put(line.decode(sys.getfilesystemencoding(), "replace"))

    threading.Thread(target=listen, daemon=True).start()
    while sum(session.wait(0) for session in sessions) < len(sessions) or not lines.empty():
        try:
            if question := lines.get(timeout=0.2).strip():
                answer = talk.ask(question)
                if as_json:
                    say_json(answer.model_dump(mode="json"), indent=None)
                else:
                    show_answer(answer)
        except Empty:
            continue
        except InputError as error:
            complain(f"Error: {error}")
