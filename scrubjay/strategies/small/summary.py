"""What a video, or a period of it, is about, and what is said in it."""

from scrubjay.evidence import Evidence
from scrubjay.records import Span
from scrubjay.strategies.case import Case, Reply
from scrubjay.tools.chapters import chapters, described, overview
from scrubjay.tools.chapters.picking import QUOTED_WORDS
from scrubjay.tools.chapters.sentences import as_said, with_speakers, word_count

DESCRIBED_CHAPTERS = 5  # the most that the vision model looks at


def summary(case: Case) -> Reply:
    """It reads the period from the index, since the evidence may have been cut to a budget."""
    span = Span(case.span.start_s, min(case.span.end_s, case.view.now_s))
    if case.plan.operation == "narrate" and case.plan.source == "words":
        return _what_is_said(case, span)
    parts = case.chapters or chapters(case.view, case.models, span)
    parts = described(case.view, case.models, parts, DESCRIBED_CHAPTERS)
    text, quoted = overview(case.view, case.models, parts)
    used = [*(part for part in parts if part.text), *quoted]
    return Reply(text, used=used, found=bool(text), status="quoted" if quoted else "answered")


def _what_is_said(case: Case, span: Span) -> Reply:
    said = [Evidence.of(r, track="speech") for r in case.view.records("speech", span) if r.text]
    length = sum(word_count(as_said(sentence)) for sentence in said)
    if length <= QUOTED_WORDS or len(said) == 1:
        return Reply(with_speakers(said), used=said, found=bool(said), status="quoted")
    # Where nobody speaks, a chapter is told by its picture, which was not asked for.
    parts = [
        part.but(lead="")
        for part in chapters(case.view, case.models, span)
        if any(part.start_s <= sum(sentence.span) / 2 < part.end_s for sentence in said)
    ]
    text, quoted = overview(case.view, case.models, parts)
    if not text:  # the period holds only the ends of its sentences
        return Reply(with_speakers(said), used=said, status="quoted")
    note = (
        f"This is a summary of the {length:,} words that are said from "
        f"{case.asked.clock(span.start_s)} to {case.asked.clock(span.end_s)}. "
        "`scrubjay export` gives them all."
    )
    return Reply(
        text, used=quoted or parts, status="quoted" if quoted else "answered", notes=[note]
    )
