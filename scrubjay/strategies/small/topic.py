"""What is said on a topic: the most telling sentences of the passages about it."""

import numpy as np

from scrubjay.algorithms.passages import standardised
from scrubjay.evidence import to_log_odds
from scrubjay.records import Span
from scrubjay.strategies.case import Reply
from scrubjay.strategies.small.quoting import QUOTED_WORDS, as_citations, quote
from scrubjay.strategies.small.reading import Reading, is_spoken
from scrubjay.tooling.transcript import SPEECH, Sentence, as_text, sentences_in, speakers_named

AROUND_S = 10.0  # of each passage
SHORTEST, LONG_ENOUGH = 5, 25  # words in a sentence
COVERED = 0.5  # the least share of the topic's words that the video must use
RELEVANT = 0.5  # or else the score that its best passage must have
# What each standard deviation adds to a sentence's merit, beside its passage's log-odds.
LIKENESS, LENGTH, SMALL_TALK = 0.5, 0.5, -1.0
PASSAGE_SHARE, OWN_WORDS = 0.5, 1.0
REPEATS = 0.85  # the cosine of two sentences that say the same
_SMALL_TALK = frozenset(
    "i you we me my your it that s t m don just like so well yeah okay oh right know mean think "  # noqa: SIM905
    "gonna sort kind".split()
)


def topic(reading: Reading) -> Reply | None:
    case, best = reading.case, reading.passages[0]
    if len(reading.unheard) > COVERED * len(reading.subject) and best.score < RELEVANT:
        return None
    owners: dict[float, tuple[Sentence, int]] = {}
    passages = [item for item in case.words if is_spoken(item)]
    for number, passage in enumerate(passages):
        near = Span(passage.start_s - AROUND_S, passage.end_s + AROUND_S)
        for sentence in sentences_in(case.view, near if passage.speaker else passage.span):
            if sentence.length >= SHORTEST:
                owners.setdefault(sentence.record.start_s, (sentence, number))
    if len(owners) < 2 or (not is_spoken(best) and best.is_sure and len(passages) < 2):
        return quote(reading, best)
    sentences, numbers = map(list, zip(*owners.values(), strict=True))
    relevance = np.array([to_log_odds(passages[number].score) for number in numbers])
    subject = next(iter(case.plan.queries), "").strip()
    lead = f"On {subject}: " if subject and len(subject.split()) < QUOTED_WORDS // 5 else ""
    chosen = _most_telling(reading, sentences, relevance, QUOTED_WORDS - len(lead.split()))
    used = [
        citation
        for number in sorted({numbers[i] for i in chosen})
        for citation in as_citations(
            [sentences[i] for i in chosen if numbers[i] == number], passages[number].score
        )
    ]
    return Reply(lead + as_text([sentences[i] for i in chosen]), used=used, status="quoted")


def _most_telling(
    reading: Reading, sentences: list[Sentence], relevance: np.ndarray, most_words: int
) -> list[int]:
    """In time order."""
    case = reading.case
    vectors = case.view.text_vectors([sentence.record for sentence in sentences], SPEECH)
    speakers = speakers_named(case.plan.speaker, sentences)
    small_talk = [np.mean([term in _SMALL_TALK for term in s.terms.split()]) for s in sentences]
    merit = (
        PASSAGE_SHARE * relevance
        + LIKENESS * standardised(vectors @ case.models.embed_text([reading.question])[0])
        + LENGTH * standardised(np.log([min(s.length, LONG_ENOUGH) for s in sentences]))
        + SMALL_TALK * standardised(np.array(small_talk))
        + OWN_WORDS * np.array([sentence.speaker in speakers for sentence in sentences])
    )
    chosen: list[int] = []
    for i in np.argsort(-merit, kind="stable").tolist():
        more = sorted([*chosen, i], key=lambda k: sentences[k].record.start_s)
        fits = len(as_text([sentences[k] for k in more]).split()) <= most_words
        if not chosen or (fits and (vectors[chosen] @ vectors[i]).max() < REPEATS):
            chosen = more
    return chosen
