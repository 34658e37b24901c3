"""Checking that what an open question asks about is in view, before a model describes it."""

from scrubjay.evidence import Evidence, to_log_odds, to_score
from scrubjay.strategies.case import Case
from scrubjay.text import keywords
from scrubjay.tooling.confirm import shows
from scrubjay.tools.embedding import EMBEDDING

# Probabilities, by the image embedding. Between the first two, the vision model is asked.
SHOWN, NOT_SHOWN, BARELY = 0.4174, 0.1192, 0.0650
UNLIKELY_SEEN = 4 / 3  # log-odds taken off for a question that reads as being about words
CONFIRMED = 0.5987  # by the vision model


def is_shown(case: Case, frame: Evidence) -> bool:
    """Whether the thing asked about is really in the frame. A small model never says it is not."""
    if not case.plan.queries or not keywords(case.plan.queries[0]):
        return True
    if case.plan.when.kind != "any" or frame.is_newest:
        # The frame was chosen by its time, so it gets the benefit of the doubt.
        return _resemblance(case, frame) > BARELY or _confirms(case, frame) > 0.5
    if frame.boxes and frame.score > BARELY:
        return True
    on_screen = case.view.record_at("text", frame.frame_s or 0.0)
    if (
        case.plan.source != "seen"
        and on_screen
        and any(e.text == on_screen.text for e in case.words)
    ):
        return False  # it matched by its text, and the reader has found no answer there
    chance = to_score(to_log_odds(frame.score) - UNLIKELY_SEEN * (case.plan.source == "words"))
    if not NOT_SHOWN < chance < SHOWN:
        return chance >= SHOWN
    return _confirms(case, frame) > CONFIRMED


def _confirms(case: Case, frame: Evidence) -> float:
    return shows(case.view, case.models, frame.frame_s or 0.0, case.plan.queries[0])


def _resemblance(case: Case, frame: Evidence) -> float:
    record = case.view.record_at(EMBEDDING, frame.frame_s or 0.0)
    if record is None or record.vector is None:
        return 0.5
    query = case.models.image_embedding.embed_texts(case.plan.queries[:1])
    return to_score(float(case.models.match_odds(query @ record.vector)[0]))
