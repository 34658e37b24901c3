"""Checks the question, and brings the video's index as far as the question needs."""

import math
import os
import time
from pathlib import Path
from typing import Any

from langgraph.config import get_stream_writer
from langgraph.types import Overwrite

from scrubjay.clock import format_time, format_wall, parse_time
from scrubjay.errors import InputError
from scrubjay.graph.options import MAX_OPTIONS, without_letters
from scrubjay.graph.planner import plan_by_rules
from scrubjay.graph.state import Asked, AskState, Context, Update
from scrubjay.index import catalog
from scrubjay.index.store import Store
from scrubjay.ingest.files import EMBEDDER, index_file
from scrubjay.ingest.streams import newest_s, require_same_embedder
from scrubjay.text import printable, terms
from scrubjay.tools.registry import observers

MAX_QUESTION_CHARACTERS = 4000
MAX_OPTION_CHARACTERS = 2000
MAX_HISTORY = 4
NAMED_TIME_REACH_S = 15.0
STALE_S = 10.0

Opened = tuple[str, dict[str, Any], dict[str, str]]  # the key, fields of Asked, failed tools


def ensure_index(state: AskState, context: Context) -> Update:
    question, history = _question(state)
    options = _options(state.get("options"))
    at = state.get("at")
    at_s = None if at is None or at == "" else parse_time(at)
    if not (video := os.fspath(state.get("video") or "")):
        raise InputError("No video was given. Pass the path of a file, or a stream's name.")
    settings = context.models.settings
    if not settings.cache:
        context.models.forget()
    if key := catalog.known_stream(settings.home, video):
        key, place, failures = _stream(video, key, at_s, context)
    else:
        key, place, failures = _file(Path(video).expanduser(), question, options, at_s, context)
    asked = Asked(
        video=video, key=key, question=question, options=options, history=history, **place
    )
    return {
        "video": video,
        "asked": asked,
        "looks": 1,
        "messages": [("human", question)] if state.get("question") else [],
        # A thread's next question must not inherit these.
        "found": Overwrite({}),
        "failures": Overwrite(failures),
    }


def _question(state: AskState) -> tuple[str, list[tuple[str, str]]]:
    messages = list(state.get("messages") or [])
    question: Any = state.get("question")
    if not question and messages and messages[-1].type == "human":
        question = messages.pop().text
    if not isinstance(question, str) or not terms(question[:MAX_QUESTION_CHARACTERS]):
        raise InputError("The question is empty. Ask something, such as 'Who is speaking?'.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise InputError(
            f"The question has {len(question)} characters; the limit is {MAX_QUESTION_CHARACTERS}."
        )
    turns = [
        (str(asked.text), str(answered.text))
        for asked, answered in zip(messages, messages[1:], strict=False)  # noqa: RUF007
        if (asked.type, answered.type) == ("human", "ai")
    ]
    return " ".join(printable(question).split()), turns[-MAX_HISTORY:]


def _options(options: Any) -> list[str]:
    if not options:
        return []
    if not isinstance(options, list | tuple) or not 2 <= len(options) <= MAX_OPTIONS:
        raise InputError(f"Give the options as a list of 2 to {MAX_OPTIONS} texts, or give none.")
    texts = [printable(str(option)) for option in options]
    for text in texts:
        if not text.strip() or len(text) > MAX_OPTION_CHARACTERS:
            raise InputError(f"Each option needs 1 to {MAX_OPTION_CHARACTERS} characters.")
    return without_letters(texts)


def _file(
    path: Path, question: str, options: list[str], at_s: float | None, context: Context
) -> Opened:
    models, write = context.models, get_stream_writer()
    until_s = math.inf if at_s is None else at_s
    if at_s is None and context.method.locate:
        plan = plan_by_rules(question, options, [], live=False)
        if plan.when.kind == "clock" and not plan.when.from_end and plan.goal == "scene":
            until_s = plan.when.end_s + NAMED_TIME_REACH_S
    indexed = index_file(
        path,
        observers(context.tools, captions=models.settings.captions or context.method.captions),
        models,
        until_s=until_s,
        progress=lambda done_s, total_s: write({"indexed_s": done_s, "total_s": total_s}),
    )
    length_s = indexed.duration_s or math.inf
    if at_s is not None and at_s > math.ceil(min(length_s, 1e12)):
        raise InputError(
            f"The time {format_time(at_s)} is past the end of {path}, {format_time(length_s)}. "
            "Ask at an earlier time."
        )
    place = {"now_s": min(until_s, length_s), "live": at_s is not None, "notes": indexed.notes}
    return indexed.key, place, indexed.failures


def _stream(name: str, key: str, at_s: float | None, context: Context) -> Opened:
    models = context.models
    with Store(catalog.index_path(models.settings.home, key)) as store:
        require_same_embedder(store, models, name)
        now_s, origin = newest_s(store), store.fact("origin")
        tracks, failures = store.tracks(), store.fact("failures", {})
        for track in tracks.values():
            if track.embedder != models.name(EMBEDDER):
                raise InputError(
                    f"The stream {name} was indexed with {track.embedder}. "
                    "Set text_embedding_model to that."
                )
    if at_s is not None and at_s > now_s:
        raise InputError(
            f"The time {format_time(at_s)} is past the stream's end, {format_time(now_s)}."
        )
    notes, behind_s = [], 0.0
    if at_s is None and origin is not None and time.time() - origin - now_s > STALE_S:
        behind_s = time.time() - origin - now_s
        last = format_wall(origin + now_s)
        notes.append(f"The stream is not being received; its newest frame is from {last}.")
    place = {"now_s": now_s if at_s is None else at_s, "origin": origin, "notes": notes}
    return key, place | {"live": True, "stream": True, "behind_s": behind_s}, failures
