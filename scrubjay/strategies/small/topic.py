"""What is said on a topic: the most telling sentences of the passages about it."""

import numpy as np

from scrubjay.algorithms.passages import Doubles, standardised
from scrubjay.evidence import Evidence, to_log_odds
from scrubjay.records import Span
from scrubjay.strategies.case import Reply
from scrubjay.strategies.small.quoting import QUOTED_WORDS, as_citations, quote
from scrubjay.strategies.small.reading import Answered, Reading, is_spoken
from scrubjay.text import terms
from scrubjay.tooling.transcript import SPEECH, Sentence, as_text, sentences_in, speakers_named

AROUND_S = 10.0  # of each passage
SHORTEST, LONG_ENOUGH = 5, 25  # words in a sentence
COVERED = 0.5  # the least share of the topic's words that the video must use
RELEVANT = 0.5  # or else the score that its best passage must have
# What each standard deviation adds to a sentence's merit, beside its passage's log-odds.
LIKENESS, LENGTH, SMALL_TALK = 0.5, 0.5, -1.0
PASSAGE_SHARE, OWN_WORDS, HOLDS_ANSWER = 0.8, 1.0, 1.0
PLACES, APART_S, FAR_BEHIND = 3, 80.0, 4.0  # stretches, the time between them, and log-odds
REPEATS = 0.85  # the cosine of two sentences that say the same
_SMALL_TALK = frozenset(
    "i you we me my your it that s t m don just like so well yeah okay oh right know mean think "  # noqa: SIM905
    "gonna sort kind".split()
)


def topic(reading: Reading, answer: Answered | None = None) -> Reply | None:
    """With `answer`, the sentence that holds it is always among them."""
    case, best = reading.case, reading.passages[0]
    if len(reading.unheard) > COVERED * len(reading.subject) and best.score < RELEVANT:
        return None
    passages = [item for item in case.words if is_spoken(item)]
    found: dict[float, tuple[Sentence, Evidence]] = {}
    for passage in passages:
        near = Span(passage.start_s - AROUND_S, passage.end_s + AROUND_S)
        for sentence in sentences_in(case.view, near if passage.speaker else passage.span):
            if sentence.length >= SHORTEST:
                found.setdefault(sentence.record.start_s, (sentence, passage))
    if len(found) < 2 or (not is_spoken(best) and best.is_sure and len(passages) < 2):
        return quote(reading, best)
    sentences, sources = map(list, zip(*found.values(), strict=True))
    subject = "" if answer else next(iter(case.plan.queries), "")
    lead = f"On {subject}: " if 0 < len(subject.split()) < QUOTED_WORDS // 5 else ""

    merit = _merit(reading, sentences, sources)
    if answer and (opening := " ".join(terms(answer.text)[:4])):
        merit += HOLDS_ANSWER * np.array([opening in sentence.terms for sentence in sentences])
    order = np.argsort(-merit, kind="stable").tolist()
    # Each stretch of the video that is on the topic gets a sentence before any gets a second.
    places = _places(passages)
    brief = [i for i in order if sentences[i].length <= QUOTED_WORDS / PLACES - 4]
    firsts = [next((i for i in brief if sources[i] is place), None) for place in places]
    order = [*(i for i in firsts if i is not None), *order]
    chosen = _fitting(reading, sentences, order, QUOTED_WORDS - len(lead.split()))
    used = [
        citation
        for passage in [*places, *(item for item in passages if item not in places)]
        for citation in as_citations(
            [sentences[i] for i in chosen if sources[i] is passage], passage.score
        )
    ]
    return Reply(lead + as_text([sentences[i] for i in chosen]), used=used, status="quoted")


def _places(passages: list[Evidence]) -> list[Evidence]:
    """The best passage of each separate stretch, unless it is far behind the best of all."""
    kept: list[Evidence] = []
    for passage in passages:
        is_close = to_log_odds(passages[0].score) - to_log_odds(passage.score) < FAR_BEHIND
        if is_close and all(abs(passage.start_s - other.start_s) > APART_S for other in kept):
            kept.append(passage)
    return kept[:PLACES]


def _merit(reading: Reading, sentences: list[Sentence], sources: list[Evidence]) -> Doubles:
    case = reading.case
    vectors = case.view.text_vectors([sentence.record for sentence in sentences], SPEECH)
    speakers = speakers_named(case.plan.speaker, reading.question, sentences)
    small_talk = [np.mean([term in _SMALL_TALK for term in s.terms.split()]) for s in sentences]
    return (
        PASSAGE_SHARE * np.array([to_log_odds(passage.score) for passage in sources])
        + LIKENESS * standardised(vectors @ case.models.embed_text([reading.question])[0])
        + LENGTH * standardised(np.log([min(s.length, LONG_ENOUGH) for s in sentences]))
        + SMALL_TALK * standardised(np.array(small_talk))
        + OWN_WORDS * np.array([sentence.speaker in speakers for sentence in sentences])
    )


def _fitting(
    reading: Reading, sentences: list[Sentence], order: list[int], most_words: int
) -> list[int]:
    """Those of `order` that fit and do not repeat each other, in time order."""
    vectors = reading.case.view.text_vectors([sentence.record for sentence in sentences], SPEECH)
    chosen: list[int] = []
    for i in order:
        more = sorted([*chosen, i], key=lambda k: sentences[k].record.start_s)
        fits = len(as_text([sentences[k] for k in more]).split()) <= most_words
        if not chosen or (fits and (vectors[chosen] @ vectors[i]).max() < REPEATS):
            chosen = more
    return chosen
