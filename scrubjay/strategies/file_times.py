"""Times of day in a file whose name or tag says when it began."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from scrubjay.errors import InputError, MediaError
from scrubjay.language.times import THE_END_S, split_time
from scrubjay.language.wall_clock import DAY, HOUR, period
from scrubjay.records import Span


def named_hour(question: str, length_s: float) -> str | None:
    """The question's time of day, if it has an hour that is no position in a file this long."""
    when = split_time(question, live=False, wall=True)[0]
    if when.kind != "wall" or not re.search(HOUR, when.anchor, re.IGNORECASE):
        return None
    position = split_time(when.anchor, live=False, wall=False)[0]
    if position.kind != "clock" or re.search(rf"{DAY}|[ap]\.?m\b", when.anchor, re.IGNORECASE):
        return when.anchor
    is_open = not re.search(r"between|from", when.anchor, re.IGNORECASE)  # as "before 14:32" is
    named_s = position.start_s or position.end_s * is_open
    return when.anchor if length_s < named_s < THE_END_S else None


def start_of(video: str) -> float | None:
    """In Unix seconds. It is read from the file, so that it does not depend on the index's age."""
    from scrubjay.media.dates import started_at

    with suppress(MediaError, OSError):
        return started_at(Path(video).expanduser())
    return None


def part_named(phrase: str, started: float, length_s: float) -> Span | None:
    """The part of a file that a time of day covers."""
    ended = datetime.fromtimestamp(started + length_s)
    has_day = re.search(DAY, re.sub(r"(in|during) the \w+|at night", "", phrase), re.IGNORECASE)
    try:
        edges = period(phrase, datetime.now() if has_day else ended + timedelta(seconds=1))
    except InputError:
        return None
    start_s, end_s = (edge.timestamp() - started for edge in edges)
    return (
        Span(max(start_s, 0.0), min(end_s, length_s)) if start_s < length_s and end_s > 0 else None
    )
