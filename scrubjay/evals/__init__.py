"""Running suites of questions, and reporting how they went."""

from scrubjay.evals.comparison import compare
from scrubjay.evals.loading import load_suite
from scrubjay.evals.runner import dry_run, evaluate
from scrubjay.evals.summary import Run

__all__ = ["Run", "compare", "dry_run", "evaluate", "load_suite"]
