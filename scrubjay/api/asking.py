"""Questions: one alone, or a conversation."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from scrubjay.addresses import scheme
from scrubjay.errors import InputError
from scrubjay.evidence import Answer, Step
from scrubjay.ingest.files import Progress, quietly
from scrubjay.library.scope import Day
from scrubjay.library.sources import Videos, listed, local_file
from scrubjay.settings import Model, Settings
from scrubjay.toolbox import Tools
from scrubjay.tracing import stream_traced_if

if TYPE_CHECKING:
    from scrubjay.graph.ask import Graph

REMEMBERED_MESSAGES = 8


class Event(NamedTuple):
    """One of: "progress" with seconds done and in all, "citations" with the likeliest moments so
    far, "step" with what a leading model does next, "text" with more of the answer, and
    last of all "state" with the graph's output."""

    kind: str
    value: Any


class Conversation:
    """Questions of the same videos, each of which may follow up on the last."""

    def __init__(
        self,
        video: Videos,
        *,
        since: Day = None,
        until: Day = None,
        settings: Settings | None = None,
        model: Model = None,
        tools: Tools = (),
        graph: "Graph | None" = None,
        messages: Sequence[Any] = (),
    ) -> None:
        from scrubjay.graph.ask import build_graph

        settings = settings or Settings()
        settings = settings if model is None else settings.but(model=model)
        self.messages, self._tracing = list(messages), settings.tracing
        self._graph = graph or build_graph(settings, tools)
        # An address may hold a secret, which must stay out of the graph's state.
        videos = [
            str(local_file(name, settings.home)) if scheme(name).startswith("http") else name
            for name in listed(video or [])
        ]
        self._inputs = {
            "video": videos,
            "since": since and str(since),
            "until": until and str(until),
        }

    def ask(
        self,
        question: str,
        options: Sequence[str] | None = None,
        at: float | str | None = None,
        *,
        progress: Progress = quietly,
        on_text: Callable[[str], None] = lambda _: None,
        on_step: Callable[[Step], None] = lambda _: None,
    ) -> Answer:
        for kind, value in self.events(question, options, at):
            if kind == "progress":
                progress(*value)
            elif kind == "text":
                on_text(value)
            elif kind == "step":
                on_step(Step(**value))
        return value["answer"]

    def events(
        self, question: str, options: Sequence[str] | None = None, at: float | str | None = None
    ) -> Iterator[Event]:
        inputs = {"question": question, "options": options, "at": at, "messages": self.messages}
        chunk: Any
        run = self._graph.stream(
            self._inputs | inputs, stream_mode=["custom", "messages", "values"]
        )
        for mode, chunk in stream_traced_if(self._tracing, run):
            if mode == "values":
                state = chunk
            elif mode == "messages" and chunk[1]["langgraph_node"] == "answer":
                yield Event("text", str(chunk[0].text))
            elif isinstance(chunk, dict) and "indexed_s" in chunk:
                yield Event("progress", (chunk["indexed_s"], chunk["total_s"]))
            elif isinstance(chunk, dict):
                yield from (Event(k, chunk[k]) for k in ("citations", "step") if k in chunk)
        if "answer" not in state:
            raise InputError(
                "A tool called interrupt(). To resume such a run, use build_graph with a checkpointer."
            )
        self.messages = state["messages"][-REMEMBERED_MESSAGES:]
        yield Event("state", state)


def ask(
    video: Videos,
    question: str,
    options: Sequence[str] | None = None,
    at: float | str | None = None,
    *,
    since: Day = None,
    until: Day = None,
    settings: Settings | None = None,
    model: Model = None,
    tools: Tools = (),
    progress: Progress = quietly,
    on_text: Callable[[str], None] = lambda _: None,
    on_step: Callable[[Step], None] = lambda _: None,
) -> Answer:
    """Answers from a file, an address, a named stream, a folder, or several of those.

    What is new is indexed first. `on_text` gets the answer piece by piece as it is written, and
    `on_step` each step that a leading model takes.
    """
    conversation = Conversation(
        video, since=since, until=until, settings=settings, model=model, tools=tools
    )
    return conversation.ask(
        question, options, at, progress=progress, on_text=on_text, on_step=on_step
    )
