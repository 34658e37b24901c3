"""Answers that words settle, by small models that read well and need no frames."""

import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS

import numpy as np

from scrubjay.algorithms.centrality import central
from scrubjay.evidence import CHAPTERS, Evidence, to_log_odds
from scrubjay.language.options import number
from scrubjay.models.roles import Extract
from scrubjay.prompts import render
from scrubjay.records import Floats
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.small.support import support_in
from scrubjay.text import is_english, keywords, terms

PASSAGES = 4
RELEVANCE_SHARE = 1.5  # of a passage's log-odds, added to the reader's own
ANSWERED = -1.5
ANSWERED_DESPITE_PICTURE = 2.0  # for a question that is plainly about what is seen
ANSWERED_BY_OPTION = -9.0  # when the passage also holds one option and not the others
CLEARLY_ANSWERED, BEYOND_DOUBT = 2.0, 7.0
SIBLING_MARGIN = 5.0
SYNONYM, RELATED = 0.65, 0.45  # likenesses between single words
MAX_COMPARED_WORDS = 24
STATED, QUOTABLE = 0.6, 0.45  # evidence scores
MAX_QUOTED = 6
_YES_OR_NO = re.compile(r"(is|are|was|were|do|does|did|has|have|had|can|will|should)\b", re.I)
_ASKED_FOR = re.compile(r"\b(?:what|which)(?: is| was|'s) the (?:\w+ ){1,2}?(?=of|for)", re.I)
_NAMED = re.compile(r"\b(?:[Tt]he|an?|for|to) ([\w-]+)")
_OF_ANY_VIDEO = terms(
    "video slide screen speaker narrator lecturer presenter talk lecture title caption name tutorial"
)

Reading = tuple[float, Evidence, Extract]  # with its log-odds


def read(case: Case) -> Reply | None:
    question = case.plan.request("asr") or case.asked.question
    words = [e for e in case.words if e.track not in ("objects", "caption", CHAPTERS)]
    if not words:
        return None
    if case.plan.goal == "scene":
        return _quote(case, words) if case.plan.source == "words" else None
    if not (is_english(question) and _is_readable(words[0])):
        return _quote(case, words[:1]) if words[0].score >= QUOTABLE else None
    if _YES_OR_NO.match(question) and not case.options:
        return _by_text_model(case, words[0]) if words[0].score >= STATED else None

    readings = _readings(case, question, [e for e in words if _is_readable(e)][:PASSAGES])
    odds, source, extract = readings[0]
    needed = ANSWERED_DESPITE_PICTURE if case.plan.source == "seen" else ANSWERED
    settled = odds > needed and not _is_about_another(case, question, readings)
    used = [_holding(case, source, extract), source]
    if not case.options:
        if settled:
            return Reply(extract.text.rstrip(".,;") or source.text, used=used)
        return _by_text_model(case, words[0]) if words[0].is_sure and odds <= needed else None

    for odds, source, extract in readings[:1] if settled else readings:
        support = support_in(source.passage, case.options)
        first, second = np.sort(support)[::-1][:2]
        named = first > 0.75 and first - second > 0.2 and case.plan.source != "seen"
        if settled or source.is_sure or (named and odds > ANSWERED_BY_OPTION):
            chances = _option_odds(case, source, extract, support)
            return Reply(
                option=int(chances.argmax()), used=[_holding(case, source, extract), source]
            )
    return None


def told_count(case: Case) -> Reply | None:
    """A number that the video states, which beats counting what is shown."""
    reply = read(case)
    if reply is None or reply.used[-1].score < STATED:
        return None
    stated = reply.text if reply.option is None else case.options[reply.option]
    return reply if number(stated) is not None else None


def guess(case: Case) -> int | None:
    """The likeliest option by words that do not settle the question."""
    if not case.words:
        return None
    passage = " ".join(e.passage for e in case.words[:2])
    support = support_in(passage, case.options)
    return int((_by_letter(case, passage) + 3 * support).argmax())


def _is_readable(item: Evidence) -> bool:
    return item.language == "en" and is_english(item.text, lenient=True)


def _readings(case: Case, question: str, words: Sequence[Evidence]) -> list[Reading]:
    """Each passage's answer, most credible first. A clear answer spares the rest."""
    readings = []
    for item in words:
        [extract] = case.models.reader.extract(question, [item.passage])
        odds = case.models.scale("extract").apply(extract.log_odds)
        readings.append((odds + RELEVANCE_SHARE * to_log_odds(item.score), item, extract))
        if readings[0][0] > BEYOND_DOUBT and not _missing(question, words[0].passage):
            break
    return sorted(readings, key=lambda reading: -reading[0])


def _is_about_another(case: Case, question: str, readings: list[Reading]) -> bool:
    """Whether the question is about a thing of the passage's kind that the video does not cover.

    A reader asked for the boiler's fault code will give the lift's. The sign is a word of the
    question that the passage has nothing like, with a weak answer or a sibling passage that fits
    the question just as well.
    """
    odds, source, extract = readings[0]
    missing = _missing(question, source.passage)
    has_sibling = any(
        _missing(question, other.passage) == missing
        and not set(terms(extract.text)) <= set(terms(other.passage))
        and odds - other_odds < SIBLING_MARGIN
        for other_odds, other, _ in readings[1:]
    )
    if not missing or not (has_sibling or odds < CLEARLY_ANSWERED):
        return False
    present = keywords(source.passage)[:MAX_COMPARED_WORDS]
    vectors = case.models.embed_text([*missing, *present])
    nearest = _likeness(case, vectors[: len(missing)] @ vectors[len(missing) :].T).max(
        axis=1, initial=0
    )
    return bool(nearest.min() < (SYNONYM if has_sibling else RELATED))


def _missing(question: str, passage: str) -> list[str]:
    """The things that a question names, as "the boiler" or "for Lima", and a passage does not."""
    stems = {term[:5] for term in terms(passage)}
    named = " ".join(_NAMED.findall(_ASKED_FOR.sub("", question)))
    return [term for term in keywords(named) if term[:5] not in stems and term not in _OF_ANY_VIDEO]


def _holding(case: Case, source: Evidence, extract: Extract) -> Evidence:
    """The record that has the answer's words, which may be a neighbour of the one retrieved."""
    if extract.text in source.text or not source.context:
        return source
    reach = source.span._replace(start_s=source.start_s - 5, end_s=source.end_s + 5)
    near = (r for r in case.view.records(source.track, reach) if extract.text in r.text)
    record = next(near, None)
    return Evidence.of(record, track=source.track, score=source.score) if record else source


def _option_odds(case: Case, source: Evidence, extract: Extract, support: Floats) -> Floats:
    in_extract = support_in(extract.text, case.options)
    first, second = np.sort(in_extract)[::-1][:2]
    if first > 0.9 and second < 0.6:
        return in_extract
    vectors = case.models.embed_text([extract.text or source.text, *case.options])
    alike = _likeness(case, vectors[1:] @ vectors[0])
    return _by_letter(case, source.passage) + 2 * in_extract + 2 * support + 3 * alike


def _by_letter(case: Case, passage: str) -> Floats:
    letters = LETTERS[: len(case.options)]
    prompt = render("read", passage=passage, question=case.asked.question)
    choices = render("choices", choices=zip(letters, case.options, strict=True))
    return np.log(case.models.text.choose([prompt], [choices], letters)[0] + 0.02)


def _by_text_model(case: Case, source: Evidence) -> Reply:
    prompt = render("read", passage=source.passage, question=case.asked.question)
    return Reply(case.models.text.generate([prompt], max_tokens=32) or source.text, used=[source])


def _quote(case: Case, words: Sequence[Evidence]) -> Reply:
    """Where there is nothing to extract, or the reader does not know the language."""
    words = sorted(words, key=lambda e: e.start_s)
    if len(words) > MAX_QUOTED:  # the sentences closest to all the others
        vectors = case.models.embed_text([e.text for e in words])
        picked = central(vectors, [1.0] * len(words), MAX_QUOTED)
        words = [words[i] for i in sorted(picked)]
    text = " ".join(e.text.replace("\n", " / ") for e in words)
    if not case.options:
        return Reply(text, used=words)
    vectors = case.models.embed_text([text, *case.options])
    support = support_in(text, case.options)
    alike = _likeness(case, vectors[1:] @ vectors[0])
    return Reply(option=int((alike + support).argmax()), used=words)


def _likeness(case: Case, cosines: Floats) -> Floats:
    return case.models.scale("text_likeness").apply(cosines)
