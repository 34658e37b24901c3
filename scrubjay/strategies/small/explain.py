"""How, why, steps, a definition, a comparison or someone's view: an answer in sentences."""

from scrubjay.strategies.case import Reply
from scrubjay.strategies.small.quoting import quote
from scrubjay.strategies.small.reading import Reading
from scrubjay.strategies.small.topic import topic
from scrubjay.strategies.small.writing import written


def explain(reading: Reading) -> Reply | None:
    best = reading.answers[0]
    if reading.answered_log_odds > 0:
        return written(reading) or quote(reading, best.passage, best.text)
    # No one place answers it, but a view or a reason may be spread over a discussion.
    return topic(reading) if best.passage.speaker else None
