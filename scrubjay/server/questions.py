"""The routes for asking and searching."""

import json
import threading
from collections.abc import Callable, Iterator
from functools import partial
from queue import SimpleQueue
from typing import Annotated, Any, Literal
from weakref import WeakValueDictionary

from fastapi import APIRouter, HTTPException, Path, Query, Response
from fastapi.responses import StreamingResponse
from langchain_core.messages import messages_from_dict, messages_to_dict
from pydantic import BaseModel, Field

from scrubjay.api import library, reading
from scrubjay.api.access import Access
from scrubjay.api.asking import REMEMBERED_MESSAGES, Conversation, Event
from scrubjay.errors import InputError, ScrubjayError
from scrubjay.evidence import Answer, Citation, Evidence
from scrubjay.graph.ask import build_graph
from scrubjay.index import catalog
from scrubjay.index.conversations import Conversations, StoredTurn
from scrubjay.index.video import VideoIndex
from scrubjay.language.times import about_the_present
from scrubjay.library.sources import local_file
from scrubjay.plan import Plan
from scrubjay.server.responses import MAX_CLIP_S, EscapedJson, attachment, mp4, require_footage

AT_ONCE = 3  # more questions than this only fight over the cores
MAX_MARKS = 200  # pieces of evidence that are stored with a turn, for its timeline
_MARK = {"start_s", "end_s", "track"}
_NAMING = threading.Lock()

Number = Annotated[int, Path(ge=0, lt=2**63)]


class Question(BaseModel, extra="forbid"):
    question: str
    video: str | list[str] | None = Field(None, description="Files, folders or streams; else all.")
    options: list[str] | None = None
    at: float | str | None = None
    since: str | None = None
    until: str | None = None
    thread: str | None = Field(None, max_length=100, description="Your name for a conversation.")
    playhead: float | None = Field(
        None, ge=0, description='What "this" and "now" mean, in seconds.'
    )


class Reply(Answer):
    id: int | None = None  # of a turn of a thread, by which its page and its clip are fetched
    typed: str
    question: str  # as it was understood, if it followed up on another
    at: float | str | None = None
    plan: Plan
    evidence: list[Evidence]
    timings: dict[str, float]  # seconds by node


def routes(access: Access) -> APIRouter:
    router, settings = APIRouter(), access.settings
    graph, turns = build_graph(settings), threading.Semaphore(AT_ONCE)
    threads = Conversations(settings.home, access.scope)
    busy: WeakValueDictionary[str, Any] = WeakValueDictionary()

    def shown_of(thread: str) -> list[StoredTurn]:
        return [turn for turn in threads.turns(thread) if all(map(access.shows, turn.keys))]

    def answer(asked: Question, videos: list[str], tell: Callable[[Event], None]) -> Reply:
        if not asked.thread:
            return run(asked, videos, [], tell)[0]
        with _NAMING:
            lock = busy.setdefault(asked.thread, threading.RLock())
        with lock:  # a follow-up waits for the turn that it follows
            earlier = [message for turn in shown_of(asked.thread) for message in turn.messages]
            reply, messages = run(asked, videos, messages_from_dict(earlier), tell)
            names = {citation.video for citation in reply.citations} | set(
                videos[: len(videos) == 1]
            )
            stored = reply.model_dump(mode="json", exclude={"plan", "evidence"})
            stored["evidence"] = [e.model_dump(include=_MARK) for e in reply.evidence[:MAX_MARKS]]
            keys = {key_of(name) for name in names}
            reply.id = threads.add(asked.thread, keys, stored, messages_to_dict(messages[-2:]))
        return reply

    def key_of(video: str) -> str:
        home = settings.home
        return catalog.known_stream(home, video) or catalog.file_key(home, local_file(video, home))

    def run(
        asked: Question, videos: list[str], messages: list[Any], tell: Callable[[Event], None]
    ) -> tuple[Reply, list[Any]]:
        talk = Conversation(
            videos, since=asked.since, until=asked.until, settings=settings, graph=graph,
            messages=messages[-REMEMBERED_MESSAGES:],
        )  # fmt: skip
        question, at = asked.question, asked.at
        if asked.playhead and at is None and (present := about_the_present(question)):
            question, at = present, asked.playhead
        turns.acquire()
        has_turn = True
        try:
            for event in talk.events(question, asked.options, at):
                if event.kind == "progress" and has_turn:  # waiting for an index holds up no one
                    turns.release()
                    has_turn = False
                tell(event)
        finally:
            if has_turn:
                turns.release()
        state, read = event.value, talk.messages[-1].response_metadata["question"]
        trace = {name: state[name] for name in ("plan", "evidence", "timings")}
        reply = Reply(**dict(state["answer"]), typed=asked.question, question=read, at=at, **trace)
        return reply, talk.messages

    def answer_of(number: int) -> Answer:
        if not (turn := threads.turn(number)) or not all(map(access.shows, turn.keys)):
            raise HTTPException(404, "There is no such turn.")
        return Answer.model_validate(turn.reply)

    @router.get("/threads/{thread}")
    def read_thread(thread: str) -> Response:
        """Its latest replies, oldest first, without their plans."""
        return EscapedJson([turn.reply | {"id": turn.id} for turn in shown_of(thread)])

    @router.delete("/threads/{thread}", status_code=204)
    def clear_thread(thread: str) -> None:
        threads.clear(thread)

    @router.get("/turns/{number}/page", response_class=Response)
    def page(number: Number) -> Response:
        return attachment(answer_of(number).page(), f"answer-{number}.html", "text/html")

    @router.get("/turns/{number}/clip", response_class=Response)
    def clip(number: Number) -> Response:
        """The cited moments, as one MP4."""
        cited = answer_of(number).citations
        for video in {access.one(citation.video) for citation in cited}:
            require_footage(access, VideoIndex.open(settings.home, key_of(video)))
        if sum(citation.end_s - citation.start_s for citation in cited) > MAX_CLIP_S:
            raise InputError(f"A clip lasts up to {MAX_CLIP_S} s, and these moments are longer.")
        return mp4(partial(reading.clip, cited, settings=settings))

    @router.post("/ask")
    def ask(asked: Question) -> Reply:
        return answer(asked, access.among(asked.video), lambda _: None)

    @router.post("/ask/stream", response_class=StreamingResponse)
    def ask_streaming(asked: Question) -> StreamingResponse:
        """Lines of JSON: any `progress`, `citations`, `step` and `text`, then a `reply` or an `error`."""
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
