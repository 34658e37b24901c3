"""Speech as sentences that can be quoted, and how well each stands alone."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from scrubjay.evidence import Evidence
from scrubjay.index.view import View
from scrubjay.models.registry import Models
from scrubjay.records import Floats, Span
from scrubjay.text import UNSPACED, terms
from scrubjay.tooling.transcript import SPEECH, Sentence, sentences_in
from scrubjay.tools.chapters.keyphrases import subject_words

ENOUGH_WORDS = 5  # that say what it is about; a sentence with fewer says little alone
LONG_WORDS = 30  # a spoken sentence that is longer is usually several that ran together
FRAGMENT, QUESTION, DEPENDENT = 0.6, 0.6, 0.85  # what each leaves of a sentence's worth
_ENDS = re.compile("[.?!。？！…]$")
_OPENERS = re.compile(
    r"(?i)^(?:(?:and|but|so|okay|ok|yeah|yes|oh|alright|anyway|then|(?:well|right|no|now)(?=,)),? )+"
)
_REFERS_BACK = re.compile(r"(?i)(?:it|that|they|those|which|because|or|he|she)\b")
_LOOSE_HYPHEN = re.compile(r"(?<=[a-z]) - (?=[a-z])")
_STUMBLE = re.compile(r"(?<![\w'-])[b-hj-z](?= [a-z])")  # what is left of a word that was dropped


@dataclass(frozen=True)
class Speech:
    sentences: list[Evidence]  # each with its fluent form as its context
    meanings: Floats

    @classmethod
    def during(cls, view: View, span: Span) -> "Speech":
        """The sentences whose middle is inside, so that neighbouring spans share none."""
        inside = [
            sentence
            for sentence in sentences_in(view, span)
            if span.start_s <= sum(sentence.record.span) / 2 < span.end_s
        ]
        records = [sentence.record for sentence in inside]
        return cls(
            [sentence.as_evidence(1.0).but(context=_quotable(sentence)) for sentence in inside],
            view.text_vectors(records, SPEECH) if records else np.zeros((0, 0), np.float32),
        )

    @property
    def speakers(self) -> set[str]:
        return {sentence.speaker for sentence in self.sentences if sentence.speaker}

    @property
    def is_english(self) -> bool:
        return 2 * sum(s.language == "en" for s in self.sentences) > len(self.sentences)

    def likeness(self, examples: Sequence[str], models: Models) -> Floats:
        """Of each sentence, a row, to each example."""
        return models.scale("text_likeness").apply(self.meanings @ models.embed_text(examples).T)


def word_count(text: str) -> int:
    """Where no spaces are used, a word is about two characters."""
    return len(text.split()) + len(re.findall(f"[{UNSPACED}]", text)) // 2


def worth(sentence: Evidence) -> float:
    """How well it can stand alone, from 0 to 1."""
    text, said = sentence.context, as_said(sentence)
    value = min(len(subject_words(text)) / ENOUGH_WORDS, 1.0)
    value *= min(LONG_WORDS / max(word_count(text), 1), 1.0)
    value *= 1.0 if _ENDS.search(said) and not said[0].islower() else FRAGMENT
    value *= QUESTION if text.endswith(("?", "？")) else 1.0
    if sentence.language == "en":
        value *= DEPENDENT if _REFERS_BACK.match(text) else 1.0
        value *= DEPENDENT ** len(_STUMBLE.findall(text))
        # A speaker who hesitated much was probably also changing course.
        value *= min(len(terms(text)) / len(terms(said) or " "), 1.0)
    return value


def as_sentence(text: str) -> str:
    text = text[:1].upper() + text[1:].rstrip(",;:")
    return text if _ENDS.search(text) else f"{text}."


def with_speakers(sentences: Iterable[Evidence]) -> str:
    turns = (
        (speaker, " ".join(sentence.context or as_said(sentence) for sentence in own))
        for speaker, own in groupby(sentences, key=lambda sentence: sentence.speaker)
    )
    return " ".join(f"{speaker}: “{words}”" if speaker else words for speaker, words in turns)


def as_said(sentence: Evidence) -> str:
    """A record's text begins with its speaker's name."""
    return sentence.text.removeprefix(f"{sentence.speaker}: ")


def _quotable(sentence: Sentence) -> str:
    text = _LOOSE_HYPHEN.sub("-", sentence.text)
    if sentence.record.data.get("language", "en") == "en":
        text = _OPENERS.sub("", text) or text
    return as_sentence(text)
