"""Choosing which of a passage's sentences to quote, and to cite."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from scrubjay.algorithms.passages import BREAK_S
from scrubjay.evidence import MAX_CITATION_S, Evidence
from scrubjay.index.text_search import Texts, overlap, query_words
from scrubjay.records import Floats, Span
from scrubjay.strategies.case import Reply
from scrubjay.strategies.small.reading import Reading, is_spoken
from scrubjay.text import keywords, terms
from scrubjay.tooling.transcript import SPEECH, Sentence, as_text, sentences_in
from scrubjay.tools.events import EVENTS

QUOTED_WORDS = 78
CONTEXT_S = 20.0  # how far past its passage a quote may run
HOLDS_ANSWER = 0.5  # added to a sentence's fit, where the reader found its answer
FORWARD = 0.15  # added to a later sentence's: what explains a thing mostly follows its name
PAUSE_S, RELATED = (
    1.5,
    0.3,
)  # after a pause or a cut, a sentence less alike than this starts a new topic


class Neighbourhood(NamedTuple):
    """A passage's sentences and those around them."""

    sentences: list[Sentence]
    vectors: Floats
    likeness: Floats  # of each to the question
    fit: Floats  # the same, with its words and the reader's answer counted
    inside: Sequence[int]  # the passage's own
    cuts_s: list[float]  # where the scene changes

    @classmethod
    def of(cls, reading: Reading, passage: Evidence, answer: str = "") -> "Neighbourhood":
        view, models = reading.case.view, reading.case.models
        span = Span(passage.start_s - CONTEXT_S, passage.end_s + CONTEXT_S)
        sentences = sentences_in(view, span)
        cuts_s = [e.start_s for e in view.records(EVENTS, span) if e.data["opened"] == "boundary"]
        vectors = view.text_vectors([sentence.record for sentence in sentences], SPEECH)
        likeness = models.scale("text_likeness").apply(
            vectors @ models.embed_text([reading.question])[0]
        )
        texts = Texts([sentence.terms for sentence in sentences])
        words = [texts.respelled(word) for word in reading.subject or query_words(reading.question)]
        opening = " ".join(terms(answer)[:4])
        holds = np.array([bool(opening) and opening in sentence.terms for sentence in sentences])
        fit = likeness + overlap(words, [texts]) + HOLDS_ANSWER * holds
        inside = [
            i
            for i, s in enumerate(sentences)
            if passage.start_s <= s.record.start_s < passage.end_s
        ]
        return cls(sentences, vectors, likeness, fit, inside or range(len(sentences)), cuts_s)

    @property
    def key(self) -> int:
        """The passage's sentence that best fits the question."""
        return max(self.inside, key=self.fit.__getitem__)

    def holding(self, answer: str) -> int:
        wanted = " ".join(terms(answer))
        having = [i for i in self.inside if wanted in self.sentences[i].terms]
        return max(having, key=self.fit.__getitem__, default=self.key)

    def run(self, most_words: int) -> list[Sentence]:
        """The key sentence with as much of what is around it as stays on the topic and fits."""
        first = last = self.key
        while True:
            sides = {}
            if first > 0 and self._continues(first - 1, first, first, last):
                sides[first - 1] = self._draw(range(first - 1, -1, -1))
            if last + 1 < len(self.sentences) and self._continues(last, last + 1, first, last):
                sides[last + 1] = self._draw(range(last + 1, len(self.sentences))) + FORWARD
            for i in sorted(sides, key=lambda i: -sides[i]):
                if (
                    len(as_text(self.sentences[min(first, i) : max(last, i) + 1]).split())
                    <= most_words
                ):
                    first, last = min(first, i), max(last, i)
                    break
            else:
                return self._trimmed(first, last)

    def _draw(self, onward: range) -> float:
        """How much is to be gained on one side, where a weak sentence may lead to a strong one."""
        return max(float(self.fit[i]) * 0.8**steps for steps, i in enumerate(onward))

    def _continues(self, before: int, after: int, first: int, last: int) -> bool:
        one, other = self.sentences[before], self.sentences[after]
        if one.is_latin != other.is_latin:
            return False
        pause_s = other.record.start_s - one.record.end_s
        is_cut = any(
            one.record.end_s - PAUSE_S < t < other.record.start_s + PAUSE_S for t in self.cuts_s
        )
        if not is_cut and (pause_s < PAUSE_S or (pause_s < BREAK_S and not one.is_finished)):
            return True
        new = before if before < first else after
        so_far = " ".join(sentence.text for sentence in self.sentences[first : last + 1])
        shares_a_word = set(keywords(self.sentences[new].text)) & set(keywords(so_far))
        alike = (self.vectors[first : last + 1] @ self.vectors[new]).max() > RELATED
        return pause_s < BREAK_S and bool(shares_a_word or alike)

    def _trimmed(self, first: int, last: int) -> list[Sentence]:
        """Without an opening that leads nowhere, or a close that says nothing."""
        key = self.key
        while first < key and self.fit[first] < RELATED * self.fit[key]:
            first += 1
        while (
            last > key and len(keywords(self.sentences[last].text)) < 2 and self.fit[last] < RELATED
        ):
            last -= 1
        return self.sentences[first : last + 1]


def quote(
    reading: Reading, passage: Evidence, answer: str = "", most_words: int = QUOTED_WORDS
) -> Reply:
    if not is_spoken(passage):
        return Reply(shortened(passage.passage, most_words), used=[passage], status="quoted")
    run = Neighbourhood.of(reading, passage, answer).run(most_words)
    return Reply(as_text(run), used=as_citations(run, passage.score), status="quoted")


def source_of(reading: Reading, passage: Evidence, answer: str) -> list[Evidence]:
    """What to cite for a few words of a passage: the sentence that has them."""
    if not is_spoken(passage):
        return [passage]
    near = Neighbourhood.of(reading, passage, answer)
    return [near.sentences[i].as_evidence(passage.score) for i in (near.holding(answer), near.key)]


def as_citations(sentences: Sequence[Sentence], score: float) -> list[Evidence]:
    """Sentences that are close together, joined into spans as long as a citation may be."""
    start_s = -np.inf

    def opened_s(sentence: Sentence) -> float:
        nonlocal start_s
        if sentence.record.end_s - start_s > MAX_CITATION_S:
            start_s = sentence.record.start_s
        return start_s

    runs = [list(run) for _, run in groupby(sentences, key=opened_s)]
    return [
        run[0].as_evidence(score).but(end_s=run[-1].record.end_s, text=as_text(run)) for run in runs
    ]


def shortened(text: str, most_words: int) -> str:
    words = text.split()
    return " ".join(words[:most_words]) + "…" * (len(words) > most_words)
