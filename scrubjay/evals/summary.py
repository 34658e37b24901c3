"""A finished or partial run on disk, its figures, and the comparison of two."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any, get_args

from pydantic import ValidationError

from scrubjay.errors import InputError
from scrubjay.evals.benchmarks import BENCHMARKS
from scrubjay.evals.marking import has_hit
from scrubjay.evals.statistics import Estimate, bootstrap, clusters, proportion
from scrubjay.evals.suite import Benchmark, Outcome, Question, Result

MANIFEST, RESULTS = "run.json", "results.jsonl"


def read_results(folder: Path) -> dict[str, Result]:
    """The latest result of each question. A line that a crash cut short is asked again."""
    results = {}
    with suppress(FileNotFoundError):
        for line in (folder / RESULTS).read_bytes().split(b"\n"):
            with suppress(ValidationError):
                result = Result.model_validate_json(line)
                results[result.question.id] = result
    return results


def append_result(folder: Path, result: Result) -> None:
    with (folder / RESULTS).open("a+b") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
        is_torn = file.read(1) not in (b"", b"\n")
        file.write((b"\n" if is_torn else b"") + result.model_dump_json().encode() + b"\n")


def outcomes(results: Iterable[Result]) -> dict[str, int]:
    """How many of the marked replies were right, declined and wrong."""
    found = [result.outcome for result in results]
    return {outcome: found.count(outcome) for outcome in get_args(Outcome)}


@dataclass
class Run:
    folder: Path
    manifest: dict[str, Any]  # settings, model revisions, versions and broken rows
    results: list[Result]

    @classmethod
    def load(cls, folder: str | Path) -> "Run":
        folder = Path(folder)
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
        except (OSError, ValueError):
            raise InputError(f"{folder} is not a run: it has no readable {MANIFEST}.") from None
        return cls(folder, manifest, list(read_results(folder).values()))

    @property
    def benchmark(self) -> Benchmark:
        return next(b for b in BENCHMARKS if b.name == self.manifest["benchmark"])

    @property
    def scored(self) -> list[Result]:
        return [result for result in self.results if result.correct is not None]

    @cached_property
    def _clusters(self) -> dict[str, Any]:
        return clusters([result.question for result in self.results])

    def rate(self, pairs: Iterable[tuple[Result, float | None]]) -> Estimate | None:
        kept = [
            (float(value), self._clusters[r.question.id]) for r, value in pairs if value is not None
        ]
        return proportion(*zip(*kept, strict=True)) if kept else None

    @property
    def accuracy(self) -> Estimate | None:
        return self.rate((result, result.correct) for result in self.results)

    def accuracy_by(self, names: Callable[[Question], Iterable[str]]) -> dict[str, Estimate]:
        rates = {
            name: self.rate((r, r.correct) for r in self.scored if name in names(r.question))
            for name in sorted({name for r in self.scored for name in names(r.question) if name})
        }
        return {name: rate for name, rate in rates.items() if rate}

    def rouge_1(self, results: Iterable[Result]) -> Estimate | None:
        kept = [
            (r.rouge_1, self._clusters[r.question.id]) for r in results if r.rouge_1 is not None
        ]
        return bootstrap(*zip(*kept, strict=True)) if kept else None

    def hit_rate(self, citations: int) -> Estimate | None:
        """How often one of the first so many citations is a hit."""
        return self.rate(
            (r, has_hit(r.answer.citations[:citations] if r.answer else [], r.question.spans))
            for r in self.results
            if r.video and r.question.spans and r.question.marking != "alert"
        )

    def summary(self) -> dict[str, Any]:
        answered = [
            (r, r.answer) for r in self.results if r.answer and r.question.marking != "alert"
        ]
        nodes = dict.fromkeys(node for result, _ in answered for node in result.timings)
        official = self.benchmark.score(self.results)
        referenced = [result for result in self.results if result.rouge_1 is not None]
        return {
            "questions": len(self.results),
            "accuracy": self.accuracy,
            "outcomes": outcomes(self.scored),
            "outcomes_by_group": {
                group: outcomes(r for r in self.scored if r.question.group == group)
                for group in sorted({r.question.group for r in self.scored} - {""})
            },
            "rouge_1": self.rouge_1(referenced),
            "rouge_1_by_kind": {
                kind: self.rouge_1(r for r in referenced if r.question.kind == kind)
                for kind in sorted({r.question.kind for r in referenced} - {""})
            },
            "first_citation_hit": self.hit_rate(1),
            "first_three_citations_hit": self.hit_rate(3),
            "official": {name: value for name, value in official.items() if value == value},
            "by_group": self.accuracy_by(lambda q: [q.group]),
            "by_split": self.accuracy_by(lambda q: [q.split] if q.split != q.group else []),
            "by_kind": self.accuracy_by(lambda q: [q.kind, *q.also]),
            "evidence_recall": self.rate((r, r.recalled) for r in self.results),
            "declined_answerable": self.rate(
                (r, not a.found) for r, a in answered if r.question.marking != "declines"
            ),
            "declined_unanswerable": self.rate(
                (r, not a.found) for r, a in answered if r.question.marking == "declines"
            ),
            "median_s": median(r.seconds for r, _ in answered) if answered else None,
            "mean_node_s": {
                node: sum(r.timings.get(node, 0.0) for r, _ in answered) / len(answered)
                for node in nodes
            },
            "not_scored": sum(
                r.correct is None and r.rouge_1 is None and not r.error for r in self.results
            ),
            "failed": {r.question.id: r.error for r in self.results if r.error},
            "broken": self.manifest["broken"],
        }


def as_json(value: Any) -> Any:
    """With each estimate's fields named."""
    if isinstance(value, Estimate):
        return value._asdict()
    if isinstance(value, tuple):
        return [as_json(item) for item in value]
    return {key: as_json(item) for key, item in value.items()} if isinstance(value, dict) else value
