"""One HTML page for a run. It holds its own pictures and loads nothing."""

import base64
import json
from pathlib import Path
from string import ascii_uppercase as LETTERS
from urllib.parse import urlsplit
from urllib.request import url2pathname

import jinja2
from PIL import Image

from scrubjay.clock import format_time
from scrubjay.evals.summary import Run
from scrubjay.media.picture import to_jpeg

REPORT = "report.html"
THUMBNAIL = (280, 158)
MAX_FRAMES = 8  # for each miss


def write_report(run: Run) -> Path:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("scrubjay", "evals"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(clock=format_time, thumbnail=_thumbnail)
    page = environment.get_template("report.html.j2").generate(
        run=run,
        title=Path(run.manifest["suite"]).name,
        summary=run.summary(),
        misses=[result for result in run.scored if (result.correct or 0) < 0.5],
        manifest=json.dumps({k: v for k, v in run.manifest.items() if k != "broken"}, indent=2),
        letters=LETTERS,
        max_frames=MAX_FRAMES,
    )
    with (run.folder / REPORT).open("w", encoding="utf-8") as file:
        file.writelines(page)
    return run.folder / REPORT


def _thumbnail(uri: str) -> str:
    try:
        with Image.open(url2pathname(urlsplit(uri).path)) as image:
            image.thumbnail(THUMBNAIL)
            return f"data:image/jpeg;base64,{base64.b64encode(to_jpeg(image, 70)).decode()}"
    except OSError:  # the cache may have been cleared since the run
        return ""
