"""Two runs side by side, with their scores and their times taken over the same questions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Literal

from scrubjay.errors import InputError
from scrubjay.evals.statistics import Estimate, bootstrap, clusters
from scrubjay.evals.suite import Result, labelled, mean
from scrubjay.evals.summary import Run, outcomes

Measure = Literal["correct", "rouge_1"]


@dataclass(frozen=True)
class Side:
    """How one run was set up, and how it did on the compared questions."""

    preset: str
    models: dict[str, str]  # by role
    cache: bool
    outcomes: dict[str, int]
    median_s: float
    total_s: float


@dataclass(frozen=True)
class Comparison:
    """Over the questions that both runs scored."""

    first: float
    second: float
    difference: Estimate  # the first less the second
    only_first: list[str]  # the ids on which this run scored higher
    only_second: list[str]
    measure: Measure  # ROUGE-1 only if the runs have no question marked right or wrong in common
    time_ratio: float | None  # the second's median time over the first's
    sides: tuple[Side, Side]


def compare(
    first: Run | str | Path,
    second: Run | str | Path,
    *,
    options_only: bool = False,
    split: str | None = None,
    kinds: Collection[str] = (),
) -> Comparison:
    """`kinds` also takes groups."""
    one, other = (run if isinstance(run, Run) else Run.load(run) for run in (first, second))
    wanted = {q.id for q in labelled([result.question for result in one.results], kinds, split)}
    theirs = {(r.question.id, r.question.question): r for r in other.results}
    common = [
        (r, theirs[key])
        for r in one.results
        if (key := (r.question.id, r.question.question)) in theirs
        if r.question.id in wanted and (r.question.options or not options_only)
    ]
    measure: Measure = "correct" if _scored(common, "correct") else "rouge_1"
    if not (pairs := _scored(common, measure)):
        raise InputError(f"{one.folder} and {other.folder} scored no question in common.")
    scores = {a.question.id: (getattr(a, measure), getattr(b, measure)) for a, b in pairs}
    cluster_of = clusters([a.question for a, _ in pairs])
    sides = _side(one, [a for a, _ in pairs]), _side(other, [b for _, b in pairs])
    return Comparison(
        first=mean(a for a, _ in scores.values()),
        second=mean(b for _, b in scores.values()),
        difference=bootstrap([a - b for a, b in scores.values()], [cluster_of[i] for i in scores]),
        only_first=[id_ for id_, (a, b) in scores.items() if a > b],
        only_second=[id_ for id_, (a, b) in scores.items() if a < b],
        measure=measure,
        time_ratio=sides[1].median_s / sides[0].median_s if sides[0].median_s else None,
        sides=sides,
    )


def _scored(pairs: list[tuple[Result, Result]], measure: Measure) -> list[tuple[Result, Result]]:
    return [pair for pair in pairs if all(getattr(r, measure) is not None for r in pair)]


def _side(run: Run, results: Sequence[Result]) -> Side:
    recipe, seconds = run.manifest["recipe"], [result.seconds for result in results]
    has_adapter = recipe["ranker"] != recipe["models"]["vision"]
    return Side(
        preset=recipe["settings"]["preset"],
        models=recipe["models"] | ({"ranker": recipe["ranker"]} if has_adapter else {}),
        cache=recipe["settings"]["cache"],
        outcomes=outcomes(results),
        median_s=median(seconds),
        total_s=sum(seconds),
    )
