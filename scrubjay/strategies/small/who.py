"""A person: one whom the words name, or else the one who spoke them."""

from scrubjay.strategies.case import Reply
from scrubjay.strategies.small.fact import SURE_OF_SPEECH, fact
from scrubjay.strategies.small.quoting import QUOTED_WORDS, Neighbourhood, shortened
from scrubjay.strategies.small.reading import Reading, is_spoken
from scrubjay.text import keywords, terms


def who(reading: Reading) -> Reply | None:
    best = reading.answers[0]
    if not (best.passage.speaker and is_spoken(best.passage)):
        return fact(reading)
    # "Who said" is not something that a passage answers, so its words being there is enough.
    if reading.answered_log_odds < 0 and (reading.unheard or not _quotes(reading)):
        return None
    near = Neighbourhood.of(reading, best.passage)
    name = " ".join(terms(best.text))
    is_named = any(name in near.sentences[i].terms for i in near.inside)
    is_new = set(keywords(best.text)) - set(terms(reading.english or ""))
    if is_named and is_new and best.confidence > SURE_OF_SPEECH:
        return fact(reading)
    sentence = near.sentences[near.key]
    text = f"{sentence.speaker}: “{shortened(sentence.text, QUOTED_WORDS // 2)}”"
    return Reply(text, used=[sentence.as_evidence(best.passage.score)])


def _quotes(reading: Reading) -> bool:
    """Whether one sentence has all the subject's words."""
    near = Neighbourhood.of(reading, reading.answers[0].passage)
    return bool(near.fit[near.key] - near.likeness[near.key] > 0.99)
