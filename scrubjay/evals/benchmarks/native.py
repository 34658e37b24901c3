"""Scrubjay's own suites, as JSON lines or a spreadsheet's CSV."""

import re
from typing import Any

from scrubjay.clock import parse_time
from scrubjay.evals.benchmarks.fields import as_list, choices, letters_of
from scrubjay.evals.suite import Benchmark, Marking, Question, Result, Row, accuracy

_GROUPS = {
    "seen": "object relation count action place text",
    "words": "speech narration slide",
    "when": "time order said-and-shown now just-before so-far",
    "across": "sequence not-shown",
    "absent": "unanswerable not-yet",
}
GROUP_OF = {kind: group for group, kinds in _GROUPS.items() for kind in kinds.split()}
_NOTHING = ("", "null", "none")


def _named(row: Row) -> Row:
    return {re.sub(r"[\s-]+", "_", name.strip().lower()): value for name, value in row.items()}


def _text(value: Any) -> str:
    return "" if value is None else str(value).strip()


def _parse(row: Row, fallback_id: str) -> Question:
    columns = [row[name] for name in sorted(row) if re.fullmatch(r"option_?[a-z1-9]", name)]
    given = row.get("options") or [option for option in columns if _text(option)]
    options = choices(given) if _text(given).lower() not in (*_NOTHING, "[]") else []
    answer = row.get("answer")
    marking: Marking
    accept: list[str]
    if "answer" not in row:
        marking, accept = "none", []
    elif _text(answer).lower() in _NOTHING[:2]:
        marking, accept = "declines", []
    elif options:
        marking, accept = "choice", letters_of(as_list(answer)[0], options)
    else:
        marking, accept = "contains", [_text(phrase) for phrase in as_list(answer)]
    if not _text(row["video"]):
        raise ValueError("it names no video")
    kind, at = _text(row.get("kind")).lower(), row.get("at")
    return Question(
        id=_text(row.get("id")) or fallback_id,
        videos=list(dict.fromkeys([_text(row["video"]), _text(row["video"]).replace("\\", "/")])),
        question=_text(row["question"]),
        options=options,
        at=None if _text(at).lower() in _NOTHING else parse_time(_text(at)),
        marking=marking,
        accept=accept,
        reject=[_text(phrase) for phrase in as_list(row.get("reject"))],
        spans=[_span(span) for span in _spans(row.get("spans"))],
        kind=kind,
        group=_text(row.get("group")).lower() or GROUP_OF.get(kind.removesuffix("-open"), ""),
        split=_text(row.get("split")).lower(),
    )


def _spans(value: Any) -> list[Any]:
    spans = as_list(value.replace(";", "|") if isinstance(value, str) else value)
    return [spans] if spans and isinstance(spans[0], int | float) else spans


def _span(value: Any) -> tuple[float, float]:
    """[12, 15] or "0:12-0:15"."""
    edges = re.split(r"\s*(?:[-–]|to)\s*", value) if isinstance(value, str) else value
    if len(edges) != 2:
        raise ValueError(f"the span {value!r} needs a start and an end")
    start_s, end_s = sorted(map(parse_time, edges))
    return start_s, end_s


def _predictions(results: list[Result]) -> dict[str, str]:
    return {result.question.id: result.reply for result in results}


BENCHMARK = Benchmark(
    "Scrubjay",
    recognises=lambda row: {"video", "question"} <= _named(row).keys(),
    flatten=lambda row: [_named(row)],
    parse=_parse,
    score=lambda results: {"accuracy": accuracy(results)},
    predictions=_predictions,
)
