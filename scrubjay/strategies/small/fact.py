"""A fact: a word or a phrase where the reader is sure of it, and else the passage that has it."""

from scrubjay.strategies.case import Reply
from scrubjay.strategies.small.quoting import QUOTED_WORDS, quote, source_of
from scrubjay.strategies.small.reading import Reading, is_spoken

# The reader's log-odds. A line of speech is worth quoting sooner than a whole screen is.
SURE_OF_SPEECH, SURE_OF_TEXT = 3.5, -4.0
DESPITE_PICTURE = 2.0  # with the passage's relevance, for a question on what is seen


def fact(reading: Reading, most_words: int = QUOTED_WORDS) -> Reply | None:
    best = reading.answers[0]
    is_clear = best.log_odds > DESPITE_PICTURE or best.passage.is_sure
    if reading.case.plan.source == "seen" and not is_clear:
        return None
    if reading.answered_log_odds < 0:
        return None
    if best.text and best.confidence > (
        SURE_OF_SPEECH if is_spoken(best.passage) else SURE_OF_TEXT
    ):
        return Reply(best.text, used=source_of(reading, best.passage, best.text))
    return quote(reading, best.passage, best.text, most_words)
