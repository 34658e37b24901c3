"""Answers to "list all the…", from every line of the transcript and the screen."""

import re
from collections.abc import Iterator, Sequence

from scrubjay.evidence import Evidence
from scrubjay.language.nouns import singular
from scrubjay.language.options import listed
from scrubjay.models.roles import Prompt
from scrubjay.prompts import render
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.prompting import DECLINES
from scrubjay.text import first_sentence, keywords, terms
from scrubjay.tooling.confirm import shows
from scrubjay.tooling.retrieval import SCREEN_LINES, lines_around

EXTRACTED = -5.0  # the reader's calibrated log-odds
OF_THE_KIND = 0.5  # the text model's probability
SLIDE_LINES = 6  # so few are read together, since a heading says what the rest is
PART_CHARACTERS = 6000
MAX_PART_TOKENS, MAX_NAME_TOKENS = 400, 8
_SERIES = re.compile(r"[\w-]+(?:, (?:[\w-]+ )??[\w-]+)+,? (?:and|or) [\w-]+")

Item = tuple[str, Evidence]


def listing(case: Case) -> Reply:
    head, *rest = re.split(
        r"(?= (?:of|on|in|at|for|from|with) )", next(iter(case.plan.queries), "things")
    )
    kind = singular(head) + "".join(rest)
    lines = list(_once_each([e for e in case.evidence if e.track != "objects"]))
    read = _generated if case.models.card("text").capable else _extracted
    items: dict[tuple[str, ...], Item] = {}
    for name, source in list(read(case, kind, lines)) or _seen(case, kind):
        if key := tuple(keywords(name)):
            items.setdefault(key, (name, source))
    names, used = zip(*items.values(), strict=True) if items else ((), ())
    return Reply("; ".join(names), used=used, found=bool(items))


def _once_each(evidence: Sequence[Evidence]) -> Iterator[Evidence]:
    """With the words to read as its context. Of a full screen that scrolls, only what is new."""
    seen: set[str] = set()
    for item in evidence:
        lines = item.text.splitlines()
        fresh = [line for line in lines if "".join(terms(line)) not in seen]
        seen.update("".join(terms(line)) for line in lines)
        fresh = lines if fresh and len(lines) <= SLIDE_LINES else fresh
        for first in range(0, len(fresh), SCREEN_LINES):
            part = "\n".join(fresh[first : first + SCREEN_LINES])
            yield item.model_copy(
                update={"context": lines_around(part, "") if item.boxes else part}
            )


def _extracted(case: Case, kind: str, lines: Sequence[Evidence]) -> Iterator[Item]:
    """The reader proposes, and the text model checks that each item is of the kind."""
    passages = [line.context for line in lines]
    extracts = case.models.reader.extract(f"What is the {kind}?", passages)
    for line, passage, extract in zip(lines, passages, extracts, strict=True):
        odds = case.models.scale("extract").apply(extract.log_odds)
        for item in _with_its_series(extract.text, passage) if odds > EXTRACTED else ():
            prompt = render("is_a", passage=passage, item=item, kind=kind)
            is_new = not set(keywords(item)) <= set(terms(f"{kind} {case.asked.question}"))
            if (
                is_new
                and case.models.text.choose([prompt], [""], ["yes", "no"])[0, 0] > OF_THE_KIND
            ):
                yield item, line


def _with_its_series(found: str, passage: str) -> list[str]:
    """The reader may take only "salt" of "flour, water and salt"."""
    series = (m[0] for m in _SERIES.finditer(passage) if set(terms(found)) <= set(terms(m[0])))
    return listed(next(series, found))


def _generated(case: Case, kind: str, lines: Sequence[Evidence]) -> Iterator[Item]:
    """An item is kept only if some line has most of its words."""
    for part in _parts(lines):
        prompt = render("list", lines=part, question=case.asked.question)
        for written in case.models.text.generate([prompt], MAX_PART_TOKENS).splitlines():
            item = re.sub(r"^\s*(?:[-*•]|\d+[.)])\s+", "", written).strip(" .")
            wanted = set(keywords(item))
            shared = [len(wanted & set(terms(line.context))) for line in part]
            if wanted and DECLINES not in item.upper() and max(shared) >= len(wanted) / 2:
                yield item, part[shared.index(max(shared))]


def _parts(lines: Sequence[Evidence]) -> Iterator[list[Evidence]]:
    part: list[Evidence] = []
    for line in lines:
        if part and sum(len(e.context) for e in (*part, line)) > PART_CHARACTERS:
            yield part
            part = []
        part.append(line)
    yield from [part] if part else []


def _seen(case: Case, kind: str) -> Iterator[Item]:
    for frame in sorted(case.frames, key=lambda e: e.start_s):
        if shows(case.view, case.models, frame.frame_s or 0.0, f"any {kind}") > 0.5:
            prompt: Prompt = [case.image(frame), render("name_it", kind=kind)]
            yield first_sentence(case.models.vision.generate(prompt, MAX_NAME_TOKENS)), frame
