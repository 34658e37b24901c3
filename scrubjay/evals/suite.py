"""A suite's questions and their results, whatever file they came from."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, PositiveInt

from scrubjay.evidence import Answer, Evidence
from scrubjay.settings import require_known

Marking = Literal[
    "choice", "contains", "checks", "reference", "declines", "finds", "judge", "alert", "none"
]
Outcome = Literal["right", "declined", "wrong"]
Range = tuple[float, float]  # both ends are in it
Row = dict[str, Any]


class Question(BaseModel):
    id: str
    videos: list[str]  # where the file may be, under the video root
    question: str
    options: list[str] = []
    at: float | None = None
    history: list[tuple[str, str]] = []  # earlier questions, with answers that the suite gives
    after: list[str] = []  # earlier questions, which the product answers itself

    marking: Marking
    accept: list[str] = []  # letters; phrases; for a judge, the reference and its points
    reject: list[str] = []
    reference: str = ""
    must: list[list[str]] = []  # the reply needs a phrase from each group
    starts: str = ""
    time_s: Range | None = None
    number: Range | None = None
    max_words: PositiveInt | None = None
    decline_ok: bool = False
    spans: list[Range] = []  # the evidence; for an alert, when it is due

    kind: str = ""
    also: list[str] = []  # further kinds that it counts under
    group: str = ""
    split: str = ""
    subtitles: str | None = None
    subtitle_shift_s: float = 0.0
    sequence: str | None = None  # shared by the questions that a benchmark asks in a row
    source: Row = {}  # what the benchmark's prediction file repeats


class Result(BaseModel):
    question: Question
    video: str = ""
    answer: Answer | None = None
    evidence: list[Evidence] = []
    correct: float | None = None  # None is not scored; a judge may give part of the mark
    rouge_1: float | None = None
    recalled: bool | None = None
    seconds: float = 0.0
    timings: dict[str, float] = {}
    error: str = ""  # a missing video, or a failure

    @property
    def reply(self) -> str:
        return "" if self.answer is None else self.answer.choice or self.answer.text

    @property
    def outcome(self) -> Outcome | None:
        """Half of a judge's mark counts as right."""
        if self.correct is None:
            return None
        if self.correct >= 0.5:
            return "right"
        return "declined" if self.answer and not self.answer.found else "wrong"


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

    @property
    def name(self) -> str:
        return name_of(self.path)


def name_of(path: Path) -> str:
    """A file that is only called `questions` goes by its folder's name."""
    return (path.stem == "questions" and path.resolve().parent.name) or path.stem


def labelled(
    questions: list[Question], kinds: Collection[str], split: str | None
) -> list[Question]:
    """Those of one of these kinds or groups, if any are given, and in this split."""

    def kinds_of(question: Question) -> set[str]:
        return {name.lower() for name in (question.kind, question.group, *question.also) if name}

    wanted = {kind.lower() for kind in kinds}
    for kind in wanted:
        require_known(kind, sorted(set().union(*map(kinds_of, questions))), "kind")
    if split:
        require_known(split.lower(), sorted({q.split for q in questions if q.split}), "split")
        questions = [question for question in questions if question.split == split.lower()]
    return [question for question in questions if not wanted or kinds_of(question) & wanted]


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
