"""The routes for asking and searching."""

import json
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from scrubjay.api import library
from scrubjay.api.access import Access
from scrubjay.api.asking import Conversation, Event
from scrubjay.errors import ScrubjayError
from scrubjay.evidence import Answer, Citation, Evidence
from scrubjay.graph.ask import build_graph
from scrubjay.plan import Plan

AT_ONCE = 3  # more questions than this only fight over the cores
MAX_THREADS = 1000


class Question(BaseModel, extra="forbid"):
    question: str
    video: str | list[str] | None = Field(None, description="Files, folders or streams; else all.")
    options: list[str] | None = None
    at: float | str | None = None
    since: str | None = None
    until: str | None = None
    thread: str | None = Field(None, max_length=100, description="Your name for a conversation.")


class Reply(Answer):
    question: str  # as it was understood, if it followed up on another
    plan: Plan
    evidence: list[Evidence]
    timings: dict[str, float]  # seconds by node


def routes(access: Access) -> APIRouter:
    router, settings = APIRouter(), access.settings
    graph, turns = build_graph(settings), threading.Semaphore(AT_ONCE)
    threads: OrderedDict[str, list[Any]] = OrderedDict()

    def answer(asked: Question, videos: list[str], tell: Callable[[Event], None]) -> Reply:
        talk = Conversation(
            videos, since=asked.since, until=asked.until, settings=settings, graph=graph,
            messages=threads.get(asked.thread or "", ()),
        )  # fmt: skip
        turns.acquire()
        has_turn = True
        try:
            for event in talk.events(asked.question, asked.options, asked.at):
                if event.kind == "progress" and has_turn:  # waiting for an index holds up no one
                    turns.release()
                    has_turn = False
                tell(event)
        finally:
            if has_turn:
                turns.release()
        if asked.thread:
            threads.pop(asked.thread, None)
            threads[asked.thread] = talk.messages
            if len(threads) > MAX_THREADS:
                threads.popitem(last=False)
        state = event.value
        question = talk.messages[-1].response_metadata["question"]
        trace = {name: state[name] for name in ("plan", "evidence", "timings")}
        return Reply(**dict(state["answer"]), question=question, **trace)

    @router.post("/ask")
    def ask(asked: Question) -> Reply:
        return answer(asked, access.among(asked.video), lambda _: None)

    @router.post("/ask/stream", response_class=StreamingResponse)
    def ask_streaming(asked: Question) -> StreamingResponse:
        """Lines of JSON: any `progress`, `citations` and `text`, then a `reply` or an `error`."""
        videos, lines = access.among(asked.video), SimpleQueue[dict[str, Any] | None]()

        def tell(event: Event) -> None:
            if event.kind != "state":
                lines.put({event.kind: event.value})

        def work() -> None:  # apart from the response, so that a client that leaves frees its turn
            try:
                lines.put({"reply": answer(asked, videos, tell).model_dump(mode="json")})
            except ScrubjayError as error:
                lines.put({"error": str(error)})
            finally:
                lines.put(None)

        def written() -> Iterator[str]:
            while (line := lines.get()) is not None:
                yield f"{json.dumps(line)}\n"

        threading.Thread(target=work, daemon=True).start()
        return StreamingResponse(written(), media_type="application/x-ndjson")

    @router.get("/search")
    def search(
        query: str,
        video: Annotated[list[str] | None, Query()] = None,
        by: Literal["both", "words", "look"] = "both",
        since: str | None = None,
        until: str | None = None,
        limit: int = 10,
    ) -> list[Citation]:
        return library.search(
            query,
            access.among(video),
            by=by,
            since=since,
            until=until,
            limit=limit,
            index=False,
            settings=settings,
        )

    return router
