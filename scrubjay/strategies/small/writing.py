"""Answers that the text model writes. No sentence is shown until a passage has borne it out."""

from scrubjay.evidence import Evidence
from scrubjay.prompts import render
from scrubjay.strategies.case import Reply
from scrubjay.strategies.small.quoting import quote
from scrubjay.strategies.small.reading import CHECKED, Reading
from scrubjay.text import split_sentences

MAX_TOKENS, MAX_SENTENCES = 120, 3
ENTAILED = 0.7
REPLACEMENT_WORDS = 30


def written(reading: Reading) -> Reply | None:
    """None if the text model is too small to write, or if nothing that it wrote is borne out."""
    case, passages = reading.case, reading.passages[:CHECKED]
    if not case.models.card("text").capable:
        return None
    prompt = render("write", passages=passages, question=reading.english)
    draft = split_sentences(case.models.text.generate([prompt], MAX_TOKENS))[:MAX_SENTENCES]
    sources = [_source(reading, sentence, passages) for sentence in draft]
    if not any(sources):
        return None
    sentences: dict[str, list[Evidence]] = {}
    for sentence, source in zip(draft, sources, strict=True):
        if source:
            sentences[sentence] = [source]
        else:  # the video's own words on the same point take its place
            own = quote(Reading(case, sentence), passages[0], most_words=REPLACEMENT_WORDS)
            sentences[f"“{own.text}”"] = list(own.used)
    return Reply(" ".join(sentences), used=[item for used in sentences.values() for item in used])


def _source(reading: Reading, sentence: str, passages: list[Evidence]) -> Evidence | None:
    judge = reading.case.models.entailment.judge
    return next(
        (e for e in passages if judge([e.passage], [sentence])[0].entailed > ENTAILED), None
    )
