"""A question beside the passages that may answer it, and what the small models make of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from scrubjay.evidence import CHAPTERS, Evidence, to_log_odds
from scrubjay.index.text_search import Texts, query_words, stem
from scrubjay.prompts import render
from scrubjay.records import EVERYTHING
from scrubjay.strategies.case import Case
from scrubjay.strategies.small.translation import is_foreign, translated
from scrubjay.text import terms
from scrubjay.tooling.english import in_english
from scrubjay.tooling.transcript import SPEECH, sentences_in, topic_words

READ, CHECKED = 3, 2  # passages, for the reader and for the text model
IRRELEVANT = 0.1
RELEVANCE_SHARE = 1.5  # of a passage's log-odds, added to the reader's own
BEYOND_DOUBT = 7.0  # such a sum needs no second opinion
# The log-odds that the passages answer the question are the text model's, with these added.
RELEVANCE_IN_CHECK = 0.5  # of the best passage's log-odds
UNHEARD = -0.8  # if the subject has a word that the video never uses
HEARD = 0.8


class Answered(NamedTuple):
    """The words of one passage that best answer the question."""

    text: str
    confidence: float  # the reader's calibrated log-odds
    passage: Evidence

    @property
    def log_odds(self) -> float:
        return self.confidence + RELEVANCE_SHARE * to_log_odds(self.passage.score)


@dataclass(frozen=True)
class Reading:
    """Of one question, or of one part of a question. Each model runs only when it is needed."""

    case: Case
    question: str
    part: int = 0

    @cached_property
    def english(self) -> str | None:
        return in_english(self.question, self.case.models)

    @cached_property
    def passages(self) -> list[Evidence]:
        """Best first. Foreign speech has its translation as its context, if one could be made."""
        case = self.case
        own = [
            item
            for item in case.words
            if item.track not in ("objects", "caption", CHAPTERS)
            and (item.query == self.part or not case.plan.parts)
        ]
        if self.english:
            own[:CHECKED] = [translated(case, self.english, item) for item in own[:CHECKED]]
        own.sort(key=lambda item: -item.score)
        # A short video may hold the answer in words that the cross-encoder does not connect.
        always = CHECKED if case.plan.source == "words" else 0
        return own[:always] + [item for item in own[always:] if item.score > IRRELEVANT]

    @property
    def is_readable(self) -> bool:
        """Whether the English models can read both the question and its best passage."""
        return bool(self.english and self.passages) and not is_foreign(self.passages[0])

    @cached_property
    def answers(self) -> list[Answered]:
        """One for each passage read, most credible first. A clear one spares the rest."""
        models, found = self.case.models, []
        for passage in [item for item in self.passages if not is_foreign(item)][:READ]:
            [extract] = models.reader.extract(self.english or self.question, [passage.passage])
            confidence = models.scale("extract").apply(extract.log_odds)
            found.append(Answered(extract.text.rstrip(".,;"), confidence, passage))
            if self.is_beyond_doubt(found[0]):
                break
        return sorted(found, key=lambda answer: -answer.log_odds)

    @cached_property
    def subject(self) -> list[str]:
        """The words of the question that name what it is about."""
        plan, words = self.case.plan, topic_words(self.english or self.question)
        if self.english != self.question or plan.parts:
            return words
        named = set(map(stem, query_words(" ".join(plan.queries)))) - set(
            map(stem, terms(plan.speaker))
        )
        return [word for word in words if stem(word) in named]

    @cached_property
    def unheard(self) -> list[str]:
        """The subject's words that are in neither the speech nor the passages."""
        said = sentences_in(self.case.view, EVERYTHING)
        speakers = {sentence.speaker for sentence in said}
        others = (
            " ".join(terms(text)) for text in (*speakers, *(e.passage for e in self.passages))
        )
        return _missing(self.subject, [*(sentence.terms for sentence in said), *others])

    def is_beyond_doubt(self, answer: Answered) -> bool:
        """A reader asked for the boiler's fault code will give the lift's, so each word must be there."""
        lacks = _missing(self.subject, [" ".join(terms(answer.passage.passage))])
        return answer.log_odds > BEYOND_DOUBT and not lacks

    @cached_property
    def answered_log_odds(self) -> float:
        """That the passages hold the answer, and not only something like it."""
        if self.is_beyond_doubt(self.answers[0]):
            return self.answers[0].log_odds
        best = [answer.passage for answer in self.answers[:CHECKED]]
        prompt = render("answerable", passages=best, question=self.english)
        chance = float(self.case.models.text.choose([prompt], [""], ["yes", "no"])[0, 0])
        relevance = RELEVANCE_IN_CHECK * to_log_odds(max(passage.score for passage in best))
        return to_log_odds(chance) + relevance + (UNHEARD if self.unheard else HEARD)


def is_spoken(passage: Evidence) -> bool:
    """Whether it is a run of the transcript's own sentences."""
    return passage.track == SPEECH and not passage.context


def _missing(words: list[str], texts: list[str]) -> list[str]:
    searched = Texts(texts)
    return [word for word in words if not searched.having(searched.respelled(word)).any()]
