"""Answers from speech and on-screen text, by the plan's operation."""

import re
from collections.abc import Callable
from dataclasses import replace

from scrubjay.index.text_search import in_digits
from scrubjay.language.options import number
from scrubjay.language.wall_clock import HOUR
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.small.explain import explain
from scrubjay.strategies.small.fact import fact
from scrubjay.strategies.small.options import by_words
from scrubjay.strategies.small.quoting import QUOTED_WORDS, Neighbourhood, quote
from scrubjay.strategies.small.reading import Reading, is_spoken
from scrubjay.strategies.small.topic import topic
from scrubjay.strategies.small.translation import translation_notes
from scrubjay.strategies.small.who import who
from scrubjay.strategies.small.yes_no import yes_no
from scrubjay.text import terms

SAME_SUBJECT = 0.5  # the least likeness of a question and a sentence that no model can read for it
STATED = 0.6  # the least score of a passage whose number beats counting

_OPERATIONS: dict[str, Callable[[Reading], Reply | None]] = {
    "explain": explain,
    "summary": topic,
    "who": who,
    "yes_no": yes_no,
}


def from_words(case: Case) -> Reply | None:
    """None if the words do not settle the question."""
    if case.plan.parts and not case.options:
        reply = _part_by_part(case)
    else:
        reading = Reading(case, case.plan.request("asr") or case.asked.question)
        reply = _read(
            reading, by_words if case.options else _OPERATIONS.get(case.plan.operation, fact)
        )
    return reply and replace(reply, notes=[*reply.notes, *translation_notes(reply.used)])


def told_count(case: Case) -> Reply | None:
    """A number that the video states, which beats counting what is shown."""
    reply = from_words(case)
    if reply is None or reply.used[0].score < STATED:
        return None
    stated = reply.text if reply.option is None else case.options[reply.option]
    return reply if number(in_digits(stated)) is not None else None


def told_time(case: Case) -> Reply | None:
    """An hour that the video states, which beats the moment at which it does."""
    if case.options or "time" not in terms(case.asked.question):
        return None
    reply = from_words(case)
    is_stated = reply and reply.status == "answered" and reply.used[0].score >= STATED
    return reply if reply and is_stated and re.search(HOUR, reply.text, re.IGNORECASE) else None


def _read(reading: Reading, operation: Callable[[Reading], Reply | None]) -> Reply | None:
    if not reading.passages:
        return None
    if not reading.is_readable:
        return _unread(reading)
    reply, best = operation(reading), reading.passages[0]
    if (
        reply
        and best.language != "en"
        and reading.english != reading.question
        and not reading.case.options
    ):
        return quote(reading, best.but(context=""))  # its own words serve this asker better
    return reply


def _unread(reading: Reading) -> Reply | None:
    """Only the multilingual embedding can compare them, so one very close sentence is quoted."""
    best = reading.passages[0]
    if is_spoken(best):
        near = Neighbourhood.of(reading, best)
        best = best.but(score=float(near.likeness[near.key]))
    return quote(reading, best, most_words=1) if best.score >= SAME_SUBJECT else None


def _part_by_part(case: Case) -> Reply | None:
    parts = case.plan.parts
    replies = [
        _read(
            Reading(case, part, number), lambda reading: fact(reading, QUOTED_WORDS // len(parts))
        )
        for number, part in enumerate(parts)
    ]
    if not (found := [reply for reply in replies if reply]):
        return None
    texts = [
        reply.text if reply else f"The video does not say: {part}"
        for part, reply in zip(parts, replies, strict=True)
    ]
    return Reply(
        "\n".join(dict.fromkeys(texts)),
        used=[item for reply in found for item in reply.used],
        status="quoted" if any(reply.status == "quoted" for reply in found) else "answered",
    )
