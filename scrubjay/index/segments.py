"""The files of a stream's recording, each named by the second at which it starts."""

import math
from itertools import pairwise
from pathlib import Path

from scrubjay.records import Span

RECORDING = "recording"


def segments(video_folder: Path) -> list[Path]:
    return sorted((video_folder / RECORDING).glob("*.mkv"))


def media_uri(path: Path, start_s: float, end_s: float) -> str:
    """A media fragment, which browsers and many players open at the right moment."""
    return f"{path.absolute().as_uri()}#t={start_s:.1f},{max(end_s, start_s + 1):.1f}"


def recorded(video_folder: Path, span: Span) -> list[tuple[Path, Span]]:
    """The files that still hold some of a span, each with that part in its own time."""
    paths = segments(video_folder)
    edges_s = pairwise([*(float(path.stem) for path in paths), math.inf])
    return [
        (path, Span(max(span.start_s - start_s, 0), min(span.end_s, end_s) - start_s))
        for path, (start_s, end_s) in zip(paths, edges_s, strict=True)
        if start_s <= span.end_s and span.start_s < end_s
    ]
