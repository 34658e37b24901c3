"""Lists by a capable model, which reads everything, part by part."""

import re
from collections.abc import Iterator, Sequence

from scrubjay.evidence import Evidence
from scrubjay.models.registry import Models
from scrubjay.prompts import render
from scrubjay.strategies.prompting import DECLINES
from scrubjay.strategies.small.lists.lines import Item, Listed
from scrubjay.text import keywords, terms

PART_CHARACTERS = 6000
MAX_PART_TOKENS = 400


def written(question: str, lines: Sequence[Evidence], models: Models) -> Listed:
    """An item is kept only if some line has most of its words."""
    items = []
    for part in _parts(sorted(lines, key=lambda line: line.start_s)):
        prompt = render("list", lines=part, question=question)
        for reply in models.text.generate([prompt], MAX_PART_TOKENS).splitlines():
            item = re.sub(r"^\s*(?:[-*•]|\d+[.)])\s+", "", reply).strip(" .")
            wanted = set(keywords(item))
            shared = [len(wanted & set(terms(f"{line.speaker} {line.context}"))) for line in part]
            if wanted and DECLINES not in item.upper() and max(shared) >= len(wanted) / 2:
                items.append(Item(item, part[shared.index(max(shared))]))
    return Listed(items)


def _parts(lines: Sequence[Evidence]) -> Iterator[list[Evidence]]:
    part: list[Evidence] = []
    for line in lines:
        if part and sum(len(e.context) for e in (*part, line)) > PART_CHARACTERS:
            yield part
            part = []
        part.append(line)
    yield from [part] if part else []
