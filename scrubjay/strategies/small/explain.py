"""How, why, steps, a definition, a comparison or someone's view: an answer in sentences."""

from scrubjay.strategies.case import Reply
from scrubjay.strategies.small.quoting import quote
from scrubjay.strategies.small.reading import Reading
from scrubjay.strategies.small.topic import topic
from scrubjay.strategies.small.writing import written

IN_ONE_PLACE = 2.0  # the reader's log-odds
DISCUSSED = -4.0  # the log-odds of an answer from which a discussion is still worth giving


def explain(reading: Reading) -> Reply | None:
    best, odds = reading.answers[0], reading.answered_log_odds
    if odds > 0 and (reply := written(reading)):
        return reply
    # Among several speakers, a view or a reason is often spread over a discussion.
    if best.passage.speaker and (odds < 0 or best.confidence < IN_ONE_PLACE):
        return topic(reading, best) if odds > DISCUSSED else None
    return quote(reading, best.passage, best.text) if odds > 0 else None
