"""A suite file as questions. A row that cannot be used is listed, never dropped in silence."""

from collections import Counter
from pathlib import Path

from pydantic import ValidationError

from scrubjay.errors import InputError
from scrubjay.evals.benchmarks import BENCHMARKS
from scrubjay.evals.suite import Benchmark, Row, Suite
from scrubjay.evals.tables import entries
from scrubjay.settings import describe

SUITE_FILES = ("questions.jsonl", "questions.csv", "suite.jsonl", "suite.csv")
_BAD_ROW = (KeyError, IndexError, TypeError, AttributeError, ValueError, SyntaxError)


def load_suite(path: str | Path) -> Suite:
    """`path` is a file, or a folder that holds one of `SUITE_FILES`."""
    path = _suite_file(Path(path).expanduser())
    found = entries(path)
    suite = Suite(path, _recognise(path, [value for _, value in found]))
    seen: Counter[str] = Counter()
    for number, (where, value) in enumerate(found):
        try:
            if isinstance(value, Exception):
                raise value
            rows = list(suite.benchmark.flatten(value))
        except _BAD_ROW as error:
            suite.broken.append(f"{where}: {_cause(error)}")
            continue
        for part, row in enumerate(rows):
            try:
                question = suite.benchmark.parse(row, f"{number}" + f"-{part}" * (len(rows) > 1))
                if not question.question.strip():
                    raise ValueError("the question is empty")
            except _BAD_ROW as error:
                suite.broken.append(
                    f"{where}{f', question {part + 1}' * (len(rows) > 1)}: {_cause(error)}"
                )
                continue
            seen[question.id] += 1
            if seen[question.id] > 1:
                question.id += f"#{seen[question.id]}"
            suite.questions.append(question)
    if not suite.questions:
        raise InputError(f"{path} has no usable question. {' '.join(suite.broken[:3])}".strip())
    return suite


def _suite_file(path: Path) -> Path:
    if not path.is_dir():
        return path
    for name in SUITE_FILES:
        if (path / name).is_file():
            return path / name
    raise InputError(f"{path} holds none of {', '.join(SUITE_FILES)}. Name the suite's file.")


def _recognise(path: Path, values: list[object]) -> Benchmark:
    rows = [value[0] if isinstance(value, list) and value else value for value in values]
    samples: list[Row] = [row for row in rows if isinstance(row, dict)][:20]
    for row in samples:
        for benchmark in BENCHMARKS:
            if benchmark.recognises(row):
                return benchmark
    fields = ", ".join(samples[0]) if samples else "none"
    raise InputError(
        f"{path} is not a suite or a known benchmark. A suite's rows need 'video' and 'question'; "
        f"its fields are: {fields}."
    )


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return describe(error, "field")
    return f"it has no {error}" if isinstance(error, KeyError) else str(error)
