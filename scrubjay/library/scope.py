"""Which videos a search or a question covers: by name, folder and recording date."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import NamedTuple

from scrubjay.errors import InputError, MediaError
from scrubjay.index import catalog
from scrubjay.index.listing import index_at, indexes
from scrubjay.index.video import VideoIndex
from scrubjay.ingest.chapters import CHAPTERS_READ
from scrubjay.ingest.files import Progress, quietly
from scrubjay.ingest.recipes import due_tools
from scrubjay.library.indexing import Indexer, batch_is_running
from scrubjay.library.sources import find_videos, local_file
from scrubjay.records import EVERYTHING, Span

Day = date | str | None


class Period(NamedTuple):
    """Half-open, in Unix seconds."""

    start: float = -math.inf
    end: float = math.inf

    @classmethod
    def of(cls, since: Day, until: Day) -> "Period":
        """Both days are included, in the local zone."""
        period = cls(_edges(since)[0], _edges(until)[1])
        if period.start >= period.end:
            raise InputError(f"The date {since} is after {until}.")
        return period

    def part_of(self, index: VideoIndex) -> Span | None:
        """All of a file or none of it, and of a camera the hours that fall inside."""
        if index.origin is not None:
            span = Span(max(self.start - index.origin, 0.0), self.end - index.origin)
            return span if span.start_s < min(span.end_s, index.end_s) else None
        return EVERYTHING if self.holds(index.recorded) else None

    def holds(self, moment: float | None) -> bool:
        return self == Period() or (moment is not None and self.start <= moment < self.end)


@dataclass(frozen=True)
class Member:
    video: str  # as the user knows it
    index: VideoIndex
    span: Span


@dataclass
class Scope:
    members: list[Member] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what is left out, and why
    period: Period = field(default_factory=Period)
    everything: bool = False  # the whole library, of which this home may hold only some


def whole_library(home: Path, period: Period) -> Scope:
    """Less any file that has since been replaced or edited."""
    scope, held = Scope(period=period, everything=True), indexes(home)
    files = [Path(index.video) for index in held if not index.is_stream]
    keys = catalog.current_keys(home, files, hashing=files)
    for index in held:
        if not index.readable:
            scope.notes.append(f"{index.path} cannot be read, and is left out.")
        elif keys.get(Path(index.video), index.key) == index.key or index.is_stream:
            _admit(scope, index.video, index)
    return scope


def named(
    videos: Sequence[str],
    period: Period,
    indexer: Indexer,
    progress: Progress = quietly,
    *,
    indexing: bool = True,
) -> Scope:
    """Indexes what is new or stale, but does not wait for many while a batch is at work."""
    home, scope = indexer.models.settings.home, Scope(period=period)
    held = {index.key: index for index in indexes(home)}
    streams = {video: key for video in videos if (key := catalog.known_stream(home, video))}
    for name, key in streams.items():
        _admit(scope, name, held[key])
    given = [video for video in videos if video not in streams]
    files = [local_file(video, home) for video in find_videos(given)]
    for path in set(files) & {Path(video).expanduser() for video in given}:
        catalog.stamp(path)  # a file that was named must exist, where one in a folder may be bad
    seen = catalog.places(home)  # a file that is new is not read unless it will be indexed
    keys = catalog.current_keys(home, files, [path for path in files if path.absolute() in seen])
    pending = []
    for path in files:
        index = held.get(keys.get(path, ""))
        if index and not (indexing and _is_due(index, indexer, path)):
            _admit(scope, str(path), index)
        elif indexing and _may_be_inside(path, period):
            pending.append(path)
    if pending and len(files) > 1 and batch_is_running(home):
        scope.notes.append(f"Indexing is under way: {len(pending)} videos are not yet whole.")
    else:
        for outcome in indexer.batch(list(map(str, pending)), lambda _, *done: progress(*done)):
            if outcome.indexed:
                keys[Path(outcome.video)] = outcome.indexed.key
            else:
                scope.notes.append(outcome.error)
    for path in pending:
        if path in keys and (index := index_at(catalog.index_path(home, keys[path]))):
            _admit(scope, str(path), index)
    scope.members = list({m.index.key: m for m in reversed(scope.members)}.values())[::-1]
    return scope


def _is_due(index: VideoIndex, indexer: Indexer, path: Path) -> bool:
    is_unread = not index.facts.get(CHAPTERS_READ)
    return is_unread or bool(due_tools(indexer.tools, index.tracks, indexer.models, path))


def _admit(scope: Scope, video: str, index: VideoIndex) -> None:
    if index.readable and (span := scope.period.part_of(index)):
        scope.members.append(Member(video, index, span))


def _may_be_inside(path: Path, period: Period) -> bool:
    from scrubjay.media.dates import recorded_at

    try:
        return period == Period() or period.holds(recorded_at(path))
    except (MediaError, OSError):  # indexing will say what is wrong with it
        return True


def _edges(day: Day) -> tuple[float, float]:
    if not day:
        return -math.inf, math.inf
    if isinstance(day, datetime):
        return day.timestamp(), day.timestamp()
    if isinstance(day, str):
        typed = day.strip().lower()
        days_ago = {"today": 0, "yesterday": 1}.get(typed)
        try:
            if days_ago is not None:
                day = date.today() - timedelta(days_ago)
            elif spelled := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", typed):
                day = date(*map(int, spelled.groups()))
            elif ":" in typed:
                return _edges(datetime.fromisoformat(typed.upper()))
            else:
                day = date.fromisoformat(typed)
        except ValueError:
            raise InputError(
                f"Cannot read {day!r} as a date. Write 2026-03-14, today or yesterday."
            ) from None
    return datetime.combine(day, time.min).timestamp(), datetime.combine(day, time.max).timestamp()
