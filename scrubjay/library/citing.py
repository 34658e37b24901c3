"""Evidence as citations that can be read, seen and played."""

from collections.abc import Sequence
from pathlib import Path

from scrubjay.clock import format_time
from scrubjay.evidence import Citation, Evidence
from scrubjay.index import catalog
from scrubjay.index.cache import Cache
from scrubjay.index.segments import media_uri, recorded
from scrubjay.index.store import Store
from scrubjay.index.view import FRAMES
from scrubjay.library.sources import scheme
from scrubjay.library.volumes import Volume
from scrubjay.records import Span


def cite(used: Sequence[Evidence], video: str, folder: Path) -> list[Citation]:
    """`folder` is the video's own. An index that is only in the archive gives no frames."""
    citations = [Citation.of(item, video) for item in used]
    if not citations or not (path := folder / catalog.INDEX).exists():
        return [c.model_copy(update={"clock": format_time(c.start_s)}) for c in citations]
    with Store(path) as store:
        volume = Volume(path, store.facts(), {})
        for item, citation in zip(used, citations, strict=True):
            citation.clock = volume.clock(citation.start_s)
            if parts := footage(volume, video, Span(citation.start_s, citation.end_s)):
                citation.media_uri = media_uri(parts[0][0], *parts[0][1])
            spoken = item.frame_s is None and not item.boxes
            shown_s = item.frame_s or (citation.start_s + citation.end_s) / 2 * spoken
            shown_s = shown_s or item.start_s
            if citation.frame_uri is None and (jpeg := store.jpeg_at(FRAMES, shown_s)):
                citation.frame_uri = Cache(folder, enabled=True).link(shown_s, jpeg)
    return citations


def footage(volume: Volume, video: str, span: Span) -> list[tuple[Path, Span]]:
    """The files that hold a span, each with its part in the file's own time."""
    file = volume.facts.get("replayed") if volume.is_stream else (video, 0.0)
    if file and span.start_s >= file[1] and not scheme(file[0]):
        return [(Path(file[0]).expanduser(), Span(span.start_s - file[1], span.end_s - file[1]))]
    return recorded(volume.path.parent, span)
