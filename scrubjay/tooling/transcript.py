"""What is said in a span, as sentences that can be searched and quoted."""

from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from scrubjay.algorithms.passages import Passages
from scrubjay.evidence import Evidence
from scrubjay.index.text_search import Texts, query_words, stem
from scrubjay.index.view import View
from scrubjay.records import Floats, Record, Span
from scrubjay.text import fluent, is_english, terms

SPEECH = "speech"
# An agenda says "discuss" more often than a discussion does.
_REPORTS = "say said talk discuss discussion mention explain summarize summarise think thought"
_REPORTING = frozenset(map(stem, terms(_REPORTS)))


class Sentence(NamedTuple):
    record: Record
    speaker: str
    text: str  # without the speaker's name or any hesitation
    terms: str  # joined by spaces

    @property
    def length(self) -> int:
        return max(
            len(self.text.split()), len(self.terms.split()) // 2
        )  # or a script has no spaces

    @property
    def is_finished(self) -> bool:
        return self.text.rstrip("\"'”’»)").endswith(tuple(".?!…。？！"))

    @property
    def is_latin(self) -> bool:
        return self.terms.isascii() or is_english(self.text, lenient=True)

    def as_evidence(self, score: float) -> Evidence:
        return Evidence.of(self.record, track=SPEECH, score=score)


def sentences_in(view: View, span: Span) -> list[Sentence]:
    found = []
    for record in view.records(SPEECH, span):
        speaker = record.data.get("speaker", "")
        text = record.text.removeprefix(f"{speaker}: ") if speaker else record.text
        found.append(Sentence(record, speaker, *_tidied(text, record.data.get("language", "en"))))
    return [sentence for sentence in found if sentence.terms]


def as_text(sentences: Sequence[Sentence]) -> str:
    """With each speaker named where their turn begins."""
    return " ".join(
        f"{speaker}: " * bool(speaker) + " ".join(sentence.text for sentence in turn)
        for speaker, turn in groupby(sentences, key=lambda sentence: sentence.speaker)
    )


class Transcript:
    def __init__(self, view: View, span: Span) -> None:
        self._view = view
        self.sentences = sentences_in(view, span)
        self.lengths = np.array([sentence.length for sentence in self.sentences], np.intp)
        self.texts = Texts([sentence.terms for sentence in self.sentences])

    @cached_property
    def vectors(self) -> Floats:
        return self._view.text_vectors([sentence.record for sentence in self.sentences], SPEECH)

    @cached_property
    def passages(self) -> Passages:
        starts_s, ends_s = np.array([sentence.record.span for sentence in self.sentences]).T
        pauses_s = starts_s - np.concatenate([starts_s[:1], ends_s[:-1]])
        # A passage is judged and translated whole, so it ends where the script changes.
        pauses_s[1:][np.diff([sentence.is_latin for sentence in self.sentences])] = np.inf
        return Passages.cut(self.lengths, pauses_s)

    def passage(self, number: int) -> list[Sentence]:
        return self.sentences[self.passages.starts[number] : self.passages.ends[number]]


def topic_words(question: str, names: Collection[str] = ()) -> list[str]:
    """A question's keywords, less speakers' names and the words by which it refers to talk."""
    words = query_words(question)
    return [word for word in words if stem(word) not in _REPORTING and word not in names] or words


def speakers_named(name: str, question: str, sentences: Sequence[Sentence]) -> set[str]:
    """The first speaker whom the question names in full, or else those closest to `name`.

    "Ines" is "Ines Duarte".
    """
    names = {
        s: [stem(term) for term in terms(s)]
        for s in {sentence.speaker for sentence in sentences}
        if s
    }
    asked = f" {' '.join(map(stem, terms(question)))} "
    places = {s: asked.find(f" {' '.join(own)} ") for s, own in names.items()}
    wanted = set(map(stem, terms(name)))
    shared = {speaker: len(wanted & set(own)) for speaker, own in names.items()}
    if in_full := [s for s in names if places[s] >= 0 and (shared[s] or not any(shared.values()))]:
        return {min(in_full, key=places.__getitem__)}
    return {speaker for speaker, count in shared.items() if 0 < count == max(shared.values())}


@lru_cache(maxsize=50_000)
def _tidied(text: str, language: str) -> tuple[str, str]:
    text = fluent(text) if language == "en" else text  # "um" and "er" are words in German
    return text, " ".join(terms(text))
