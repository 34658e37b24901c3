"""One HTML page for a run. It holds its own pictures and loads nothing."""

import json
from pathlib import Path
from string import ascii_uppercase as LETTERS

from scrubjay.contact_sheet import templates
from scrubjay.evals.summary import Run

REPORT = "report.html"
MAX_FRAMES = 8  # for each miss


def write_report(run: Run) -> Path:
    page = (
        templates()
        .get_template("evals/report.html.j2")
        .generate(
            run=run,
            title=Path(run.manifest["suite"]).name,
            summary=run.summary(),
            misses=[result for result in run.scored if (result.correct or 0) < 0.5],
            manifest=json.dumps({k: v for k, v in run.manifest.items() if k != "broken"}, indent=2),
            letters=LETTERS,
            max_frames=MAX_FRAMES,
        )
    )
    with (run.folder / REPORT).open("w", encoding="utf-8") as file:
        file.writelines(page)
    return run.folder / REPORT
