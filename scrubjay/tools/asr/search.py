"""The passages of speech that bear on a question: by words and meaning, then by the cross-encoder."""

import numpy as np

from scrubjay.algorithms.passages import Doubles, bm25, standardised, surroundings
from scrubjay.evidence import Evidence, to_log_odds, to_score
from scrubjay.index.text_search import query_words, stem
from scrubjay.records import EVERYTHING
from scrubjay.text import terms
from scrubjay.tooling.base import Inquiry
from scrubjay.tooling.english import in_english
from scrubjay.tooling.retrieval import judged
from scrubjay.tooling.transcript import Transcript, as_text, speakers_named, topic_words

BEST, SEPARATE = 5, 8  # for the cross-encoder: the best passages, and the best that do not overlap
LONGEST_SENTENCE = 20  # words; a longer one weighs no more in its passage's meaning
OUTSIDE_SUBJECT = 0.4  # the weight of a question's word that is not in its subject
# The rest are in standard deviations of the passages' scores.
OWN_WORDS = 2.0  # for a passage spoken wholly by the one who is asked about
NEAR_FOLLOWED = 1.5  # for one at the moment that a follow-up refers to
FOLLOWED_REACH_S = 40.0
# Log-odds for each deviation. The cross-encoder finds facts well, and a topic's extent badly.
FIRST_STAGE = {"summary": 1.3, "explain": 0.6}
FIRST_STAGE_FOR_FACTS = 0.3


def search_speech(inquiry: Inquiry) -> list[Evidence]:
    plan = inquiry.plan
    # What followed an event may be told at any time.
    relative = plan.goal == "fact" and plan.when.kind in ("before", "after", "during")
    transcript = Transcript(inquiry.view, EVERYTHING if relative else inquiry.span)
    if not transcript.sentences:
        return []
    return [
        passage.but(query=number)
        for number, question in enumerate(plan.parts or [inquiry.request])
        for passage in _passages(inquiry, transcript, question)
    ]


def _passages(inquiry: Inquiry, transcript: Transcript, question: str) -> list[Evidence]:
    models, passages = inquiry.models, transcript.passages
    english = in_english(question, models) or question
    likeness = models.scale("text_likeness").apply(
        transcript.vectors @ models.embed_text([question])[0]
    )
    scores = _first_stage(inquiry, transcript, question, english, likeness)
    order = np.argsort(-scores, kind="stable")
    chosen = np.union1d(order[:BEST], passages.apart(order[: 3 * SEPARATE])[:SEPARATE])
    for option in inquiry.options:  # the right passage may share more with it than the question
        has = [passages.sums(transcript.texts.having(word)) > 0 for word in query_words(option)]
        if has and (naming := np.all(has, axis=0)).any():
            chosen = np.union1d(chosen, [np.where(naming, scores, -np.inf).argmax()])
    found = {i: _as_evidence(transcript, i) for i in chosen.tolist()}
    closest = passages.maxima(likeness)[chosen].clip(0, 1).tolist()
    described = [(e.text, e.language, c) for e, c in zip(found.values(), closest, strict=True)]
    is_topic = inquiry.plan.operation == "summary" and english == question
    query = next(iter(inquiry.plan.queries), english) if is_topic else english
    chances = zip(judged(models, query, described), closest, strict=True)
    odds = np.array([to_log_odds(own if chance is None else chance) for chance, own in chances])
    merit = odds + FIRST_STAGE.get(inquiry.plan.operation, FIRST_STAGE_FOR_FACTS) * scores[chosen]
    merit += odds.max() - merit.max()  # the first stage orders them, but cannot say how sure to be
    by_passage = dict(zip(found, merit.tolist(), strict=True))
    best = passages.apart(chosen[np.argsort(-merit, kind="stable")])
    return [found[i].but(score=to_score(by_passage[i])) for i in best]


def _first_stage(
    inquiry: Inquiry, transcript: Transcript, question: str, english: str, likeness: Doubles
) -> Doubles:
    plan, passages, texts = inquiry.plan, transcript.passages, transcript.texts
    lengths = passages.sums(transcript.lengths)
    speakers = speakers_named(plan.speaker, question, transcript.sentences)
    names = {term for speaker in speakers for term in terms(speaker)}
    subject = set(map(stem, query_words(" ".join(plan.queries))))
    by_words = np.zeros(len(lengths))
    for word in topic_words(f"{question} {english}", names):
        weight = 1.0 if stem(word) in subject or english != question else OUTSIDE_SUBJECT
        by_words += weight * bm25(passages.sums(texts.having(texts.respelled(word))), lengths)
    weights = np.minimum(transcript.lengths, LONGEST_SENTENCE)
    spread = np.linalg.norm(passages.sums(transcript.vectors * weights[:, None]), axis=1)
    by_meaning = passages.sums(likeness * weights) / spread  # the cosine of the sentences' mean
    if plan.operation != "summary":  # one sentence may hold the answer
        by_meaning += passages.maxima(likeness)
    scores = standardised(by_words) + standardised(by_meaning)
    if plan.operation in FIRST_STAGE:
        scores += surroundings(scores)
    spoken = transcript.lengths * [
        sentence.speaker in speakers for sentence in transcript.sentences
    ]
    scores += OWN_WORDS * passages.sums(spoken) / lengths
    if inquiry.followed_s is not None:
        starts_s = np.array([sentence.record.start_s for sentence in transcript.sentences])
        nearness = np.exp(-np.abs(starts_s - inquiry.followed_s) / FOLLOWED_REACH_S)
        scores += NEAR_FOLLOWED * passages.maxima(nearness)
    return scores


def _as_evidence(transcript: Transcript, number: int) -> Evidence:
    sentences = transcript.passage(number)
    longest = max(sentences, key=lambda sentence: sentence.length)
    return longest.as_evidence(0.0).but(
        start_s=sentences[0].record.start_s,
        end_s=max(sentence.record.end_s for sentence in sentences),
        text=as_text(sentences),
    )
