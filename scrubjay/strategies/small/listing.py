"""Answers to "list all the…", from the whole of a period's speech and screens."""

from collections.abc import Iterator
from typing import Any

from scrubjay.evidence import CHAPTERS, Evidence
from scrubjay.models.roles import Prompt
from scrubjay.prompts import render
from scrubjay.records import Span
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.small.lists.candidates import key_of
from scrubjay.strategies.small.lists.lines import Item, Lines, Listed
from scrubjay.strategies.small.lists.short import short_items, singular
from scrubjay.strategies.small.lists.statements import kind_named, statements
from scrubjay.strategies.small.lists.written import written
from scrubjay.text import first_sentence
from scrubjay.tooling.confirm import shows
from scrubjay.tools.chapters.caching import stored

MAX_NAME_TOKENS = 8
CUT = (
    "This list has the likeliest items, and there may be more. Ask about a shorter period for them."
)
_READ_APART = ("speech", "text", "objects", CHAPTERS)


def listing(case: Case) -> Reply:
    kind = next(iter(case.plan.queries), "things")
    found, are_quoted = _told(case, kind)
    items: dict[tuple[str, ...], Item] = {}
    for item in sorted(found.items or _seen(case, kind), key=lambda item: item.source.start_s):
        if key := key_of(item.text):
            items.setdefault(key, item)
    texts, used = zip(*items.values(), strict=True) if items else ((), ())
    return Reply(
        "\n".join(f"- {text}" for text in texts) if are_quoted else "; ".join(texts),
        used=used,
        found=bool(items),
        status="quoted" if are_quoted else "answered",
        notes=[CUT] if found.is_cut else [],
    )


def _told(case: Case, kind: str) -> tuple[Listed, bool]:
    """The items that are said or written, and whether they are whole sentences."""
    view, models, question = case.view, case.models, case.asked.question
    span = Span(case.span.start_s, min(case.span.end_s, view.now_s))
    others = [e for e in case.evidence if e.text and e.track not in _READ_APART]
    is_capable = models.card("text").capable

    def build() -> dict[str, Any]:
        lines, sentences = Lines.during(view, span, others), None
        if is_capable or not lines.evidence:
            found = written(question, lines.evidence, models)
        elif sentences := kind_named(kind, models):
            found = statements(sentences, lines, models)
        else:
            found = short_items(kind, lines, models)
        items = [(text, source.model_dump(mode="json")) for text, source in found.items]
        return {"items": items, "is_cut": found.is_cut, "are_quoted": bool(sentences and items)}

    key = ["list", question if is_capable else kind, [(e.span, e.text) for e in others]]
    built = stored(view, models, span, key, build)
    items = [Item(text, Evidence.model_validate(source)) for text, source in built["items"]]
    return Listed(items, built["is_cut"]), built["are_quoted"]


def _seen(case: Case, kind: str) -> Iterator[Item]:
    one, _ = singular(kind)
    for frame in case.frames:
        if shows(case.view, case.models, frame.frame_s or 0.0, f"any {one}") > 0.5:
            prompt: Prompt = [case.image(frame), render("name_it", kind=one)]
            yield Item(first_sentence(case.models.vision.generate(prompt, MAX_NAME_TOKENS)), frame)
