"""One HTML page for a run. It holds its own pictures and loads nothing."""

import json
from pathlib import Path
from string import ascii_uppercase as LETTERS

from scrubjay.contact_sheet import templates
from scrubjay.evals.suite import Result, name_of
from scrubjay.evals.summary import Run

REPORT = "report.html"
MAX_FRAMES = 8  # for each miss


def _is_miss(result: Result) -> bool:
    """A reply that is scored by ROUGE is a miss if it declined, or cited none of the evidence."""
    if result.rouge_1 is not None:
        return result.rouge_1 == 0 or result.recalled is False
    return result.outcome in ("declined", "wrong")


def write_report(run: Run) -> Path:
    page = (
        templates()
        .get_template("evals/report.html.j2")
        .generate(
            run=run,
            title=name_of(Path(run.manifest["suite"])),
            summary=run.summary(),
            misses=[r for r in run.results if _is_miss(r)],
            manifest=json.dumps({k: v for k, v in run.manifest.items() if k != "broken"}, indent=2),
            letters=LETTERS,
            max_frames=MAX_FRAMES,
        )
    )
    with (run.folder / REPORT).open("w", encoding="utf-8") as file:
        file.writelines(page)
    return run.folder / REPORT
