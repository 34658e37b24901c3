"""Yes or no, settled by two models' reading of the evidence, and given with it."""

from dataclasses import replace

from scrubjay.prompts import render
from scrubjay.strategies.case import Reply
from scrubjay.strategies.small.quoting import QUOTED_WORDS, quote
from scrubjay.strategies.small.reading import CHECKED, Reading

SETTLED = 0.6  # the least probability of a yes, or of a no
STATED = 0.6  # the least score of words that may overrule the picture
EVIDENCE_WORDS = QUOTED_WORDS * 2 // 3


def yes_no(reading: Reading) -> Reply | None:
    case, best = reading.case, reading.passages[0]
    if case.plan.source == "seen" and best.score < STATED:
        return None
    is_as_asked = reading.english == reading.question
    claim = (case.plan.statement if is_as_asked else "") or (reading.english or "").rstrip("?")
    passages = reading.passages[:CHECKED]
    prompt = render("claim", passages=sorted(passages, key=lambda e: e.start_s), claim=claim)
    yes, _, no = case.models.text.choose([prompt], [""], ["Yes", "It", "No"])[0].tolist()
    if min(yes, 1 - yes) > 0.01:  # the text model leans to yes, so a doubt gets a second reader
        doubt = yes * case.models.entailment.judge([best.passage], [claim])[0].contradicted
        yes, no = yes - doubt, no + doubt
    if max(yes, no) < SETTLED:
        return None
    evidence = quote(reading, best, most_words=EVIDENCE_WORDS)
    verdict = "Yes" if yes > no else "No"
    return replace(evidence, text=f"{verdict}. “{evidence.text}”", status="answered")
