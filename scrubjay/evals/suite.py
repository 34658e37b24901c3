"""A suite's questions and their results, whatever file they came from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from scrubjay.evidence import Answer, Evidence

Marking = Literal["choice", "contains", "declines", "finds", "judge", "alert", "none"]
Row = dict[str, Any]


class Question(BaseModel):
    id: str
    videos: list[str]  # where the file may be, under the video root
    question: str
    options: list[str] = []
    at: float | None = None
    history: list[tuple[str, str]] = []

    marking: Marking
    accept: list[str] = []  # letters; phrases; for a judge, the reference and its points
    reject: list[str] = []
    spans: list[tuple[float, float]] = []  # the evidence; for an alert, when it is due

    kind: str = ""
    also: list[str] = []  # further kinds that it counts under
    group: str = ""
    split: str = ""
    subtitles: str | None = None
    subtitle_shift_s: float = 0.0
    source: Row = {}  # what the benchmark's prediction file repeats


class Result(BaseModel):
    question: Question
    video: str = ""
    answer: Answer | None = None
    evidence: list[Evidence] = []
    correct: float | None = None  # None is not scored; a judge may give part of the mark
    recalled: bool | None = None
    seconds: float = 0.0
    timings: dict[str, float] = {}
    error: str = ""  # a missing video, or a failure

    @property
    def reply(self) -> str:
        return "" if self.answer is None else self.answer.choice or self.answer.text


@dataclass(frozen=True)
class Benchmark:
    name: str
    recognises: Callable[[Row], bool]  # by its first row
    flatten: Callable[[Any], Iterable[Row]]  # one entry of the file as rows of one question
    parse: Callable[[Row, str], Question]  # a row, and an id for rows that have none
    score: Callable[[list[Result]], dict[str, float]]
    predictions: Callable[[list[Result]], Any]


@dataclass
class Suite:
    path: Path
    benchmark: Benchmark
    questions: list[Question] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)  # each names its row and the cause


def accuracy(results: Iterable[Result]) -> float:
    marks = [result.correct for result in results if result.correct is not None]
    return sum(marks) / len(marks) if marks else float("nan")


def accuracy_by(results: Iterable[Result], key: Callable[[Question], str]) -> dict[str, float]:
    buckets: dict[str, list[Result]] = {}
    for result in results:
        if result.correct is not None:
            buckets.setdefault(key(result.question), []).append(result)
    return {name: accuracy(bucket) for name, bucket in buckets.items()}


def mean(values: Iterable[float]) -> float:
    values = list(values)
    return sum(values) / len(values) if values else float("nan")
