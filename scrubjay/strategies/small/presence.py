"""Checking that what an open question asks about is in view, before a model describes it."""

from collections.abc import Sequence

from scrubjay.evidence import Evidence, to_log_odds
from scrubjay.language.nouns import things_named
from scrubjay.prompts import render
from scrubjay.strategies.case import Case
from scrubjay.strategies.small.glancing import affirmed, of_one_moment
from scrubjay.text import terms

# Probabilities, by the image embedding.
SHOWN, LIKELY, NOT_SHOWN, BARELY = 0.4174, 0.2, 0.1192, 0.0650
EMBEDDING_SHARE = 1.5  # of its log-odds over `LIKELY`, which count for each thing in the scene
MATCHED = 0.3  # the score from which words bear on the question
UNLIKELY_SEEN = 3.0  # log-odds taken off for a question on words; half if it only may be
CONFIRMED = 0.2  # the log-odds that are needed
MAX_THINGS = 2


def is_shown(case: Case, frames: Sequence[Evidence]) -> bool:
    """Whether each thing that the question names is in view. A small model never says not.

    A question that names nothing, or has only a pronoun, is about the frame's main subject.
    """
    frame = frames[0]
    is_timed = case.plan.when.kind != "any" or frame.is_newest
    on_screen = case.view.record_at("text", frame.frame_s or 0.0)
    is_by_text = on_screen and any(
        e.text == on_screen.text and e.score > MATCHED for e in case.words
    )
    if not is_timed and case.plan.source != "seen" and is_by_text:
        return False  # it matched by its text, and the reader has found no answer there
    is_discussed = any(e.track == "speech" and e.score > MATCHED for e in case.words)
    if case.plan.operation == "yes_no" and case.plan.source != "seen" and is_discussed:
        return False  # a frame will not settle a claim that the talk has left open
    if "why" in terms(case.asked.question):
        return False  # a frame shows no reason, and a small model would make one up
    if frame.boxes and frame.score > BARELY:  # the detector has found it
        return True
    things = things_named(case.asked.question)[:MAX_THINGS]
    if case.plan.operation == "yes_no" and len(things) == 1:
        things = [_without_predicate(things[0], case.asked.question)]
    if frame.score >= SHOWN and len(things) < 2 and case.plan.source != "words":
        return True
    source = case.plan.source
    may_be_told = source == "words" or (source == "either" and bool(case.view.latest("speech")))
    if not things and not may_be_told:
        return True
    things = things or case.plan.queries[:1]
    needed = CONFIRMED + UNLIKELY_SEEN * may_be_told * (1.0 if source == "words" else 0.5)
    if source != "words":
        needed -= EMBEDDING_SHARE * max(to_log_odds(frame.score) - to_log_odds(LIKELY), 0.0)
    times_s = of_one_moment(case, frames)
    return all(
        any(to_log_odds(affirmed(case, time_s, ask)) > needed for time_s in times_s)
        for ask in (render("is_there", thing=thing) for thing in things)
    )


def _without_predicate(thing: str, question: str) -> str:
    """To ask "is the gate open?" takes a gate to be there, and not an open one."""
    words, asked = terms(thing), terms(question)
    is_whole_clause = len(words) > 1 and asked[2:] == words
    return " ".join(words[:-1]) if is_whole_clause else thing
