"""Checks the question, and makes one that leans on earlier turns stand alone."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage

from scrubjay.clock import parse_time
from scrubjay.errors import InputError
from scrubjay.evidence import Answer, Citation
from scrubjay.graph.options import MAX_OPTIONS, without_letters
from scrubjay.graph.planner.references import Resolved, relative, resolve
from scrubjay.graph.state import AskState, Context, Turn, Update
from scrubjay.index import catalog
from scrubjay.library.sources import listed
from scrubjay.models.cast import Models
from scrubjay.prompts import render
from scrubjay.text import is_english, printable, terms

MAX_QUESTION_CHARACTERS = 4000
MAX_OPTION_CHARACTERS = 2000
MAX_HISTORY = 4
MAX_REWRITE_TOKENS = 96
_MOMENT = {"video", "start_s", "end_s", "track", "text", "frame_s"}
_NAMES_VIDEO = re.compile(r"\s*(.{1,1000}?)(?::\s|\n)\s*(.+)", re.DOTALL)


def follow_up(state: AskState, context: Context) -> Update:
    messages = list(state.get("messages") or [])
    question: Any = state.get("question")
    videos = listed(state.get("video") or [])
    if not question and messages and messages[-1].type == "human":
        videos, question = _from_chat(str(messages.pop().text), videos, context)
    question, at = _checked(question), state.get("at")
    if not videos or not all(videos):
        raise InputError(
            "No video was given. Pass a file, a folder or a stream's name as `video`, or start a "
            "message with it, as in 'talk.mp4: Who is speaking?'."
        )
    turn = Turn(
        videos=videos,
        question=question,
        options=_options(state.get("options")),
        at_s=None if at is None or at == "" else parse_time(at),
        since=str(state.get("since") or ""),
        until=str(state.get("until") or ""),
    )
    return {
        "video": videos[0] if len(videos) == 1 else videos,
        "turn": _in_context(turn, messages, context),
        "messages": [("human", question)] if state.get("question") else [],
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
    if not (earlier and context.method.routing):  # the published methods only show the history
        return turn
    memories = [memory for *_, memory in reversed(earlier)]
    question, relation = _resolved(turn, context.models, found=memories[0].get("found", True))
    if (question, relation) == (turn.question, None):
        # A small model copies earlier answers, so it sees ours only when they are needed.
        distracts = memories[0] and context.models.is_small("vision")
        return turn.model_copy(update={"history": []}) if distracts else turn
    moves = relation in ("before", "after")  # which it can do past a turn that found nothing
    cited = next((m["cited"] for m in memories[: None if moves else 1] if m.get("cited")), None)
    if not (cited and relation):
        return turn if moves else turn.model_copy(update={"question": question})
    follows = {"question": question, "relation": relation, "cited": Citation(**cited)}
    return turn.model_copy(update=follows)


def _resolved(turn: Turn, models: Models, *, found: bool) -> Resolved:
    asked, answered = turn.history[-1]
    resolved = Resolved(turn.question, None)
    if is_english(turn.question):
        resolved = resolve(turn.question, asked, answered if found else "")
    if models.is_small("text") or relative(turn.question).relation:
        return resolved
    prompt = render("follow_up", history=turn.history, question=turn.question)
    written = " ".join(printable(models.text.generate([prompt], MAX_REWRITE_TOKENS)).split())
    return resolved._replace(question=written) if terms(written) else resolved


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


def _checked(question: Any) -> str:
    if not isinstance(question, str) or not terms(question[:MAX_QUESTION_CHARACTERS]):
        raise InputError("The question is empty. Ask something, such as 'Who is speaking?'.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise InputError(
            f"The question has {len(question)} characters; the limit is {MAX_QUESTION_CHARACTERS}."
        )
    return " ".join(printable(question).split())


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
