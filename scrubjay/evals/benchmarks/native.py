"""Scrubjay's own suites, as JSON lines or a spreadsheet's CSV."""

import math
import re
from contextlib import suppress
from typing import Any

from scrubjay.clock import parse_time
from scrubjay.evals.benchmarks.fields import as_list, choices, letters_of
from scrubjay.evals.replies import first_word
from scrubjay.evals.suite import Benchmark, Marking, Question, Range, Result, Row, accuracy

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
    checks = _checks(row)
    marking, accept = _marking(row, options, checks)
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
        **checks,
        reference=_text(row.get("reference")),
        reject=_phrases(row.get("reject")),
        max_words=row.get("max_words") if _text(row.get("max_words")) else None,
        decline_ok=row["decline_ok"] if _text(row.get("decline_ok")) else False,
        after=_phrases(row.get("after")),
        spans=[_span(span) for span in _spans(row.get("spans"))],
        kind=kind,
        group=_text(row.get("group")).lower() or GROUP_OF.get(kind.removesuffix("-open"), ""),
        split=_text(row.get("split")).lower(),
    )


def _marking(row: Row, options: list[str], checks: Row) -> tuple[Marking, list[str]]:
    """How the row is marked, and the letters or phrases that it accepts."""
    if options and checks:
        raise ValueError(f"it has options, but {', '.join(checks)} can only mark an open reply")
    if _has(row, "answer"):
        if options:
            return "choice", letters_of(as_list(row["answer"])[0], options)
        return "contains", _phrases(row["answer"])
    # A null says that there is no answer. An empty cell says so only if the row has nothing else.
    if row.get("reference", "") is None:
        return "declines", []
    if checks or (_has(row, "reference") and _phrases(row.get("reject"))):
        return "checks", []
    if _has(row, "reference") and row.get("answer", "") is not None:
        return "reference", []
    return "declines" if row.keys() & {"answer", "reference"} else "none", []


def _has(row: Row, name: str) -> bool:
    return _text(row.get(name)).lower() not in ("", "null")


def _checks(row: Row) -> Row:
    """Those that the row fills in."""
    readers: Row = {"must": _groups, "starts": _word, "time_s": _span, "number": _numbers}
    if _has(row, "answer") and _text(row.get("number")).isdigit():
        del readers["number"]  # a spreadsheet that numbers its rows
    checks = {name: read(row[name]) for name, read in readers.items() if _has(row, name)}
    return {name: check for name, check in checks.items() if check}


def _phrases(value: Any) -> list[str]:
    return [_text(phrase) for phrase in as_list(value) if _text(phrase)]


def _groups(value: Any) -> list[list[str]]:
    """[["red", "pink"], ["car"]] or "red|pink; car"."""
    is_cell = isinstance(value, str) and not value.startswith("[")
    groups = [_phrases(g) for g in (value.strip("; ").split(";") if is_cell else as_list(value))]
    if not all(groups):
        raise ValueError("one of the groups in 'must' is empty")
    return groups


def _word(value: Any) -> str:
    if not isinstance(value, str) or len(value.split()) != 1 or not first_word(value):
        raise ValueError(f"'starts' is {value!r}, but it must be one word")
    return value.strip()


def _numbers(value: Any) -> Range:
    """[3, 5], "3-5" or 4."""
    is_cell = isinstance(value, str) and not value.startswith("[")
    edges = re.split(r"(?<=\d)\s*(?:[-–|]|to)\s*", value) if is_cell else as_list(value)
    with suppress(TypeError, ValueError):
        numbers = sorted(map(float, edges))
        if len(numbers) in (1, 2) and all(map(math.isfinite, numbers)):
            return numbers[0], numbers[-1]
    raise ValueError(f"'number' is {value!r}, but it must be a number or a range such as 3-5")


def _spans(value: Any) -> list[Any]:
    spans = as_list(value.replace(";", "|") if isinstance(value, str) else value)
    return [spans] if spans and isinstance(spans[0], int | float) else spans


def _span(value: Any) -> Range:
    """[12, 15] or "0:12-0:15"."""
    is_cell = isinstance(value, str) and not value.startswith("[")
    edges = re.split(r"\s*(?:[-–|]|to)\s*", value) if is_cell else as_list(value)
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
