"""Checks the question, and makes one that leans on earlier turns stand alone."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage

from scrubjay.clock import parse_time
from scrubjay.errors import InputError
from scrubjay.evidence import Answer
from scrubjay.graph.state import AskState, Context, Update
from scrubjay.index import catalog
from scrubjay.language.checks import checked_options, checked_question
from scrubjay.library.sources import listed
from scrubjay.question import Turn

MAX_HISTORY = 4
_ECHO = {"from": "question"}  # marks a message that only records the `question` input
_MOMENT = {"video", "start_s", "end_s", "track", "text", "frame_s", "clock"}
_NAMES_VIDEO = re.compile(r"\s*(.{1,1000}?)(?::\s|\n)\s*(.+)", re.DOTALL)


def follow_up(state: AskState, context: Context) -> Update:
    if not context.models.settings.cache:
        context.models.forget()
    messages = list(state.get("messages") or [])
    given: dict[str, Any] = dict(state)
    videos, question = listed(state.get("video") or []), given.get("question")
    if from_chat := _newly_typed(question, messages):
        typed = str(messages.pop().text)
        if question and str(question).split() != typed.split():
            given = {}  # the options and times were the old question's too
        videos, question = _from_chat(typed, videos, context)
    question, at = checked_question(question), given.get("at")
    if not videos or not all(videos):
        raise InputError(
            "No video was given. Pass a file, a folder or a stream's name as `video`, or start a "
            "message with it, as in 'talk.mp4: Who is speaking?'."
        )
    turn = Turn(
        videos=videos,
        question=question,
        typed=question,
        options=checked_options(given.get("options")),
        at_s=None if at is None or at == "" else parse_time(at),
        since=str(given.get("since") or ""),
        until=str(given.get("until") or ""),
    )
    return {
        "video": videos[0] if len(videos) == 1 else videos,
        "turn": _in_context(turn, messages, context),
        "messages": [] if from_chat else [HumanMessage(question, response_metadata=_ECHO)],
        "answers": [],
    }


def as_message(answer: Answer, turn: Turn, message_id: str) -> AIMessage:
    """It carries what a follow-up needs, so that a list of messages is a whole conversation."""
    cited = answer.citations[0].model_dump(include=_MOMENT) if answer.citations else None
    memory = {
        "video": turn.videos[0],
        "question": turn.question,
        "found": answer.found,
        "cited": cited,
    }
    return AIMessage(answer.text, id=message_id, response_metadata=memory)


def _in_context(turn: Turn, messages: Sequence[AnyMessage], context: Context) -> Turn:
    earlier = [
        (str(asked.text), str(answered.text), answered.response_metadata)
        for asked, answered in pairwise(messages)
        if (asked.type, answered.type) == ("human", "ai")
        if answered.response_metadata.get("video", turn.videos[0]) in turn.videos
    ][-MAX_HISTORY:]
    history = [(memory.get("question", asked), answered) for asked, answered, memory in earlier]
    turn = turn.model_copy(update={"history": history})
    memories = [memory for *_, memory in reversed(earlier)]
    return context.strategy.follow_up(turn, memories) if memories else turn


def _newly_typed(question: Any, messages: Sequence[AnyMessage]) -> bool:
    """Whether the last message is what to ask. A parent graph's state keeps an old `question`."""
    if not messages or messages[-1].type != "human":
        return False
    if not question or messages[-1].response_metadata == _ECHO:
        return not question
    return any(m.type == "human" and m.text.split() == str(question).split() for m in messages)


def _from_chat(text: str, videos: list[str], context: Context) -> tuple[list[str], str]:
    """A chat has one box, so a message may start with its video."""
    if parts := _NAMES_VIDEO.fullmatch(text):
        name = parts[1].strip("\"'")
        try:
            if (
                catalog.known_stream(context.models.settings.home, name)
                or Path(name).expanduser().exists()
            ):
                return [name], parts[2]
        except (OSError, RuntimeError):  # too long for a path, or no such user
            pass
    return videos, text
