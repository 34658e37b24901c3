"""Checking that what an open question asks about is in view, before a model describes it."""

from scrubjay.evidence import Evidence, to_log_odds
from scrubjay.language.nouns import things_named
from scrubjay.records import vectors
from scrubjay.strategies.case import Case
from scrubjay.text import terms
from scrubjay.tooling.confirm import shows
from scrubjay.tools.embedding import EMBEDDING

# Probabilities, by the image embedding.
SHOWN, NOT_SHOWN, BARELY = 0.4174, 0.1192, 0.0650
EMBEDDING_SHARE = 0.5  # of its log-odds over `NOT_SHOWN`, added to the vision model's
UNLIKELY_SEEN = 4 / 3  # log-odds taken off for a question on words; half if it only may be
CONFIRMED = 0.4  # the log-odds that are needed
MAX_THINGS = 2


def is_shown(case: Case, frame: Evidence) -> bool:
    """Whether each thing that the question names is in the frame. A small model never says not.

    A question that names nothing, or has only a pronoun, is about the frame's main subject.
    """
    is_timed = case.plan.when.kind != "any" or frame.is_newest
    on_screen = case.view.record_at("text", frame.frame_s or 0.0)
    is_by_text = on_screen and any(e.text == on_screen.text for e in case.words)
    if not is_timed and case.plan.source != "seen" and is_by_text:
        return False  # it matched by its text, and the reader has found no answer there
    if "why" in terms(case.asked.question):
        return False  # a frame shows no reason, and a small model would make one up
    if frame.boxes and frame.score > BARELY:  # the detector has found it
        return True
    things = things_named(case.asked.question)[:MAX_THINGS]
    if frame.score >= SHOWN and len(things) < 2 and case.plan.source != "words":
        return True
    source = case.plan.source
    may_be_told = source == "words" or (source == "either" and bool(case.view.latest("speech")))
    if not things and not may_be_told:
        return True
    things = things or case.plan.queries[:1]
    doubt = CONFIRMED + UNLIKELY_SEEN * may_be_told * (1.0 if source == "words" else 0.5)
    return all(_log_odds(case, frame, thing) > doubt for thing in things)


def _log_odds(case: Case, frame: Evidence, thing: str) -> float:
    time_s, models = frame.frame_s or 0.0, case.models
    odds = to_log_odds(shows(case.view, models, time_s, f"a {thing}"))
    if record := case.view.record_at(EMBEDDING, time_s):
        query = models.image_embedding.embed_texts([f"a photo of a {thing}"])
        resemblance = float(models.match_odds(vectors([record]) @ query[0])[0])
        odds += EMBEDDING_SHARE * (resemblance - to_log_odds(NOT_SHOWN))
    return odds
