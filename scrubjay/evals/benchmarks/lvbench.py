"""LVBench: a video a line, with the options inside each question."""

import re
from collections.abc import Iterator

from scrubjay.evals.benchmarks.fields import choices, letters_of
from scrubjay.evals.suite import Benchmark, Question, Result, Row, accuracy


def _flatten(entry: Row) -> Iterator[Row]:
    yield from (
        {**question, "key": entry["key"], "type": entry["type"]} for question in entry["qa"]
    )


def _parse(row: Row, fallback_id: str) -> Question:
    stem, *listed = re.split(r"\n\s*\([A-Z]\)\s*", row["question"])
    options = choices(listed)
    # Minutes run past 59, and some spans are reversed or lack an end.
    edges = [
        60 * int(m) + int(s) for m, s in re.findall(r"(\d+):(\d+)", row.get("time_reference") or "")
    ]
    kinds = list(row["question_type"]) or [""]
    return Question(
        id=str(row["uid"]),
        videos=[f"{folder}{row['key']}.mp4" for folder in ("videos/", "")],
        question=stem.strip(),
        options=options,
        marking="choice",
        accept=letters_of(row["answer"], options),
        spans=[(min(edges), max(edges))] if edges else [],
        kind=kinds[0],
        also=kinds[1:],
        group=row["type"],
    )


def _score(results: list[Result]) -> dict[str, float]:
    """As the official scorer, which leaves unanswered questions out."""
    answered = [result for result in results if result.reply]
    kinds = {kind for r in answered for kind in (r.question.kind, *r.question.also)}
    return {"overall": accuracy(answered)} | {
        kind: accuracy(r for r in answered if kind in (r.question.kind, *r.question.also))
        for kind in sorted(kinds)
    }


BENCHMARK = Benchmark(
    "LVBench",
    recognises=lambda row: {"key", "qa"} <= row.keys(),
    flatten=_flatten,
    parse=_parse,
    score=_score,
    predictions=lambda results: {r.question.id: r.reply for r in results if r.reply},
)
