"""Choosing among options by the video's words."""

from string import ascii_uppercase as LETTERS

import numpy as np

from scrubjay.prompts import render
from scrubjay.records import Floats
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.small.fact import DESPITE_PICTURE
from scrubjay.strategies.small.quoting import source_of
from scrubjay.strategies.small.reading import Answered, Reading
from scrubjay.strategies.small.support import support_in

ANSWERED = -1.5  # the reader's log-odds, with the passage's
ANSWERED_BY_OPTION = -9.0  # when the passage also holds one option and not the others
NAMED, NAMED_LEAD = 0.75, 0.2  # shares of an option's words


def by_words(reading: Reading) -> Reply | None:
    case, best = reading.case, reading.answers[0]
    seen = case.plan.source == "seen"
    settled = best.log_odds > (DESPITE_PICTURE if seen else ANSWERED)
    for answer in reading.answers:
        support = support_in(answer.passage.passage, case.options)
        first, second = np.sort(support)[::-1][:2]
        named = first > NAMED and first - second > NAMED_LEAD and not seen
        if (named and answer.log_odds > ANSWERED_BY_OPTION) or (settled and first > NAMED):
            return _chosen(reading, answer, support)
    if (settled or best.passage.is_sure) and reading.answered_log_odds > 0:
        return _chosen(reading, best, support_in(best.passage.passage, case.options))
    return None


def nearest_option(case: Case, text: str) -> int:
    vectors = case.models.embed_text([text, *case.options])
    return int(
        (_likeness(case, vectors[1:] @ vectors[0]) + support_in(text, case.options)).argmax()
    )


def guess(case: Case) -> int | None:
    """The likeliest option by words that do not settle the question."""
    if not case.words:
        return None
    passage = " ".join(e.passage for e in case.words[:2])
    support = support_in(passage, case.options)
    return int((_by_letter(case, passage) + 3 * support).argmax())


def _chosen(reading: Reading, answer: Answered, support: Floats) -> Reply:
    option = int(_option_odds(reading.case, answer, support).argmax())
    return Reply(
        option=option, used=source_of(reading, answer.passage, reading.case.options[option])
    )


def _option_odds(case: Case, answer: Answered, support: Floats) -> Floats:
    source = answer.passage
    in_extract = support_in(answer.text, case.options)
    first, second = np.sort(in_extract)[::-1][:2]
    if first > 0.9 and second < 0.6:
        return in_extract
    vectors = case.models.embed_text([answer.text or source.text, *case.options])
    alike = _likeness(case, vectors[1:] @ vectors[0])
    return _by_letter(case, source.passage) + 2 * in_extract + 2 * support + 3 * alike


def _by_letter(case: Case, passage: str) -> Floats:
    letters = LETTERS[: len(case.options)]
    prompt = render("read", passage=passage, question=case.asked.question)
    choices = render("choices", choices=zip(letters, case.options, strict=True))
    return np.log(case.models.text.choose([prompt], [choices], letters)[0] + 0.02)


def _likeness(case: Case, cosines: Floats) -> Floats:
    return case.models.scale("text_likeness").apply(cosines)
