"""From a reply to the answer. Citations come from the evidence used, never from a model."""

import re
from collections.abc import Mapping, Sequence
from string import ascii_uppercase as LETTERS

from scrubjay.evidence import Answer, Citation, Claim, Evidence
from scrubjay.index.citations import cite
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.period import period_notes
from scrubjay.text import keywords
from scrubjay.tools.sightings.reading import SIGHTINGS

MAX_CITATIONS = 8
DOES_NOT_SAY = "The video does not say."
NOT_SURE = "I am not sure. These are the closest moments."


def as_answer(
    case: Case,
    reply: Reply,
    anchor: Sequence[Evidence],
    failures: Mapping[str, str],
) -> Answer:
    """`anchor` is what the question's time was found by, and `failures` are by tool."""
    asked, plan, option = case.asked, case.plan, reply.option if case.options else None
    notes = (
        asked.notes + period_notes(asked, plan, case.span, case.index) + [*case.notes, *reply.notes]
    )
    notes += [f"The {tool} tool could not be consulted: {why}" for tool, why in failures.items()]
    if reply.found or (reply.text and reply.status == "not_found"):
        text = asked.options[option] if option is not None and reply.found else reply.text
    elif failures:
        text = f"No answer was found, but {' and '.join(failures)} could not be consulted."
    else:
        text = NOT_SURE if reply.status == "unsure" else DOES_NOT_SAY
    used = [*reply.used, *anchor] if reply.found or reply.status == "unsure" else []
    first_of_each = {_place(e): e for e in reversed(used)}
    used = [first_of_each[key] for key in dict.fromkeys(map(_place, used))]
    used = used if reply.cites_all or plan.look in ("all", "coverage") else used[:MAX_CITATIONS]
    citations = list(reply.citations) or cite(used, asked.video, case.index)
    return Answer(
        text=text,
        choice=None if option is None else LETTERS[option],
        found=reply.found,
        status=reply.status,
        citations=citations,
        notes=notes,
        claims=list(reply.claims) or (claims_in(text, citations) if reply.found else []),
        steps=case.trail.steps if case.trail else [],
    )


def claims_in(text: str, citations: Sequence[Citation]) -> list[Claim]:
    """Each sentence, with the citations whose time or words it has. One alone rests on them all."""
    sentences = [part for part in re.split(r"\n+|(?<=[.!?])\s+(?=[A-Z])", text) if part.strip()]

    def behind(sentence: str) -> list[int]:
        words, every = set(keywords(sentence)), list(enumerate(citations))
        timed = [i for i, c in every if re.search(rf"(?<![\d:]){c.clock}(?!:?\d)", sentence)]
        quoted = [i for i, c in every if len(words & set(keywords(c.text))) > len(words) / 2]
        return [i for i, _ in every] if len(sentences) == 1 else timed or quoted

    return [Claim(text=sentence, citations=behind(sentence)) for sentence in sentences]


def _place(item: Evidence) -> tuple[object, ...]:
    """Two people may arrive at one moment."""
    return item.track, item.start_s, *(item.boxes if item.track == SIGHTINGS else ())
