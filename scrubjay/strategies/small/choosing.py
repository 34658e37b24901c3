"""Settling on a reply: a second look if that may do better, and always one of the options."""

from dataclasses import replace

from scrubjay.evidence import CHAPTERS
from scrubjay.language.options import declining
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.prompting import with_everything
from scrubjay.strategies.small.options import guess, nearest_option

CLOSE, CLOSEST = 0.3, 3  # the least score of a moment that is shown with a decline, and how many


def settled(case: Case, reply: Reply) -> Reply | None:
    unseen = case.plan.request("windows") is None and case.plan.goal == "fact"
    if not case.is_last_look and (reply.unsure or (unseen and not reply.found)):
        return None
    if not (reply.found or reply.used or reply.status == "not_found") and case.plan.goal == "fact":
        close = [
            e for e in case.evidence if e.score > CLOSE and e.track != CHAPTERS and not e.is_newest
        ]
        close.sort(key=lambda item: -item.score)
        reply = replace(reply, used=close[:CLOSEST], status="unsure" if close else "not_found")
    return replace(reply, option=_option(case, reply)) if case.options else reply


def _option(case: Case, reply: Reply) -> int:
    """With options there is always a likeliest one, even if the video does not say."""
    if not reply.found and (option := declining(case.options)) is not None:
        return option
    if reply.option is not None and (reply.found or case.plan.source == "seen"):
        return reply.option
    if reply.text:
        return nearest_option(case, reply.text)
    guessed = guess(case)
    if guessed is None:
        guessed = with_everything(case).option if reply.option is None else reply.option
    return guessed or 0
