"""One video's own content: its tracks, frames, chapters and footage."""

import math
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from scrubjay.addresses import scheme, shown
from scrubjay.clock import format_time, parse_time
from scrubjay.errors import InputError, MediaError
from scrubjay.evidence import Answer, Chapter, Citation, Summary
from scrubjay.index import catalog
from scrubjay.index.citations import cite, footage
from scrubjay.index.retention import apply_retention
from scrubjay.index.store import GAPS
from scrubjay.index.video import VideoIndex
from scrubjay.index.view import FRAMES, View
from scrubjay.ingest.files import Progress, quietly
from scrubjay.ingest.streams import describe_gap
from scrubjay.library.indexing import Indexer
from scrubjay.library.sources import Video, local_file
from scrubjay.models.registry import Models
from scrubjay.records import EVERYTHING, Record, Span
from scrubjay.scale.sharing import SharingIndexer
from scrubjay.settings import Settings, require_known
from scrubjay.toolbox import Tools, assemble, observers
from scrubjay.tools.alerts import alerts_in
from scrubjay.tools.captioner import CAPTION
from scrubjay.tools.chapters import chapters, described, overview
from scrubjay.tools.chapters.outline import TITLES
from scrubjay.tools.sightings.reading import SIGHTINGS

MARGIN_S = 0.5  # so that a cut takes no part of a word

Moment = Citation | Chapter | tuple[float | str, float | str]


@contextmanager
def opened(
    video: Video, settings: Settings, tools: Tools = (), progress: Progress | None = quietly
) -> Iterator[tuple[VideoIndex, View]]:
    """A video's index. A file is indexed first, unless `progress` is None."""
    home = settings.home
    apply_retention(home)
    if (key := catalog.known_stream(home, os.fspath(video))) is None:
        file = local_file(video, home)
        if progress is None:
            key = catalog.file_key(home, file)
        else:
            key = SharingIndexer.under(settings, tools).whole(file, progress).key
    if not (path := catalog.index_path(home, key)).exists():
        raise InputError(f"{shown(os.fspath(video))} has not been indexed.")
    index = VideoIndex.read(path)
    with index.view(Models(settings).embed_text, cache=settings.cache) as view:
        yield index, view


def export(
    video: Video,
    track: str = "speech",
    *,
    settings: Settings | None = None,
    tools: Tools = (),
    progress: Progress = quietly,
) -> list[Record]:
    """A track's records, in time order. A file that is new is indexed first."""
    settings, tools = settings or Settings(), list(tools)
    if catalog.known_stream(settings.home, os.fspath(video)) is None:
        known = observers(assemble(settings, tools), captions=True, on_demand=True)
        require_known(track, [*(tool.track for tool in known), TITLES], "track")
        settings = settings.but(captions=True) if track == CAPTION else settings
        if any(tool.on_demand and tool.track == track for tool in known):
            own = observers(known, captions=settings.captions, on_demand=True)
            Indexer(Models(settings), own).one(
                local_file(video, settings.home), progress, only=[track]
            )
    with opened(video, settings, tools, progress) as (index, _), index.store() as store:
        if track == "alerts" and index.is_stream and track not in index.tracks:
            return alerts_in(store, EVERYTHING)
        if (stored := index.tracks.get(track)) is None:
            raise InputError(f"{index.video} has no track named {track!r}.")
        records = [record.until(stored.until_s) for record in store.records(track)]
        return [record for record in records if record.text or track != SIGHTINGS]


def notes(video: Video, *, settings: Settings | None = None) -> list[str]:
    """What was wrong with a file that has been indexed, such as a missing end."""
    with opened(video, settings or Settings(), progress=None) as (index, _):
        return index.problems


def frame(video: Video, at: float | str, *, settings: Settings | None = None) -> bytes:
    """What was on screen at a moment of a video that has been indexed, as JPEG."""
    time_s = parse_time(at)
    with opened(video, settings or Settings(), progress=None) as (index, view):
        if index.is_stream:
            _require_received(index, view, time_s)
        try:
            if time_s <= index.end_s + 1:
                return view.jpeg(time_s)
        except LookupError:
            pass
        raise InputError(
            f"There is no frame at {format_time(time_s)}. The video has no picture then, or is "
            f"indexed only to {format_time(index.end_s)}."
        )


def _require_received(index: VideoIndex, view: View, time_s: float) -> None:
    """Inside a gap, the last frame stored is from before it."""
    refusal = f"There is no frame at {index.clock(time_s)}."
    if time_s < (expired_s := index.expired_s):
        raise InputError(f"{refusal} Everything before {index.clock(expired_s)} has expired.")
    for gap in view.records(GAPS, Span(time_s, math.nextafter(time_s, math.inf))):
        if "track" not in gap.data:
            raise InputError(f"{refusal} {describe_gap(gap, index.clock)}")
    if time_s < view.now_s and (last := view.latest(FRAMES, time_s)) and last.end_s < time_s:
        raise InputError(f"{refusal} No picture had arrived since {index.clock(last.end_s)}.")


def summarize(
    video: Video,
    *,
    settings: Settings | None = None,
    tools: Tools = (),
    progress: Progress = quietly,
) -> Summary:
    """Timed chapters, and a few sentences on the whole."""
    settings = settings or Settings()
    models = Models(settings)
    with opened(video, settings, tools, progress) as (index, view):
        parts = chapters(view, models, Span(index.expired_s, view.now_s))
        parts = described(view, models, parts, None)
        text = overview(view, models, parts).text
    name = index.video if scheme(os.fspath(video)) else os.fspath(video)
    pictured = [part.model_copy(update={"frame_s": part.key_frame_s}) for part in parts]
    return Summary(
        text=text or "Nothing is said or shown.",
        chapters=[
            Chapter(title=part.title, **citation.model_dump())
            for part, citation in zip(parts, cite(pictured, name, index), strict=True)
        ],
        notes=index.problems,
    )


def clip(
    moments: Answer | Iterable[Moment],
    path: str | Path,
    *,
    video: Video | None = None,
    margin_s: float = MARGIN_S,
    is_segment: bool = False,
    settings: Settings | None = None,
) -> Path:
    """Cuts moments to one MP4, in time order. Those that are not citations are of `video`.

    A segment is a fragmented MP4, for a player that joins it to others.
    """
    from scrubjay.media.cut import cut

    home = (settings or Settings()).home
    apply_retention(home)
    spans: dict[str, list[Span]] = {}
    for moment in moments.citations if isinstance(moments, Answer) else moments:
        edges = moment if isinstance(moment, tuple) else (moment.start_s, moment.end_s)
        start_s, end_s = map(parse_time, edges)
        source = moment.video if isinstance(moment, Citation) else video
        if source is None or end_s < start_s:
            raise InputError("A span needs `video=`, and must end after it starts.")
        spans.setdefault(os.fspath(source), []).append(
            Span(max(start_s - margin_s, 0), end_s + margin_s)
        )
    if not spans:
        raise InputError("There is nothing to cut: no moment was cited.")
    pieces = [
        piece
        for name, own in spans.items()
        for span in _merged(own)
        for piece in _pieces(name, span, home)
    ]
    cut(pieces, target := Path(path).expanduser(), is_segment=is_segment)
    return target


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start_s <= merged[-1].end_s:
            merged[-1] = Span(merged[-1].start_s, max(merged[-1].end_s, span.end_s))
        else:
            merged.append(span)
    return merged


def _pieces(video: str, span: Span, home: Path) -> list[tuple[Path, Span]]:
    if (key := catalog.known_stream(home, video)) is None:
        catalog.stamp(file := local_file(video, home))
        return [(file, span)]
    index = VideoIndex.open(home, key)
    if not (pieces := footage(index, video, span)):
        raise MediaError(f"No recording of {video} is kept for {index.clock(span.start_s)}.")
    return pieces
