"""Evidence as citations that can be read, seen and played."""

from collections.abc import Sequence
from pathlib import Path

from scrubjay.addresses import scheme
from scrubjay.clock import format_time
from scrubjay.evidence import Citation, Evidence
from scrubjay.index.segments import media_uri, recorded
from scrubjay.index.video import VideoIndex
from scrubjay.index.view import FRAMES
from scrubjay.records import Span


def cite(used: Sequence[Evidence], video: str, index: VideoIndex | None) -> list[Citation]:
    """With no index, as for a video that only Chroma knows, the citations have no frames."""
    citations = [Citation.of(item, video) for item in used]
    if not citations or index is None:
        return [c.model_copy(update={"clock": format_time(c.start_s)}) for c in citations]
    with index.store() as store:
        for item, citation in zip(used, citations, strict=True):
            citation.clock = index.clock(citation.start_s)
            if parts := footage(index, video, Span(citation.start_s, citation.end_s)):
                citation.media_uri = media_uri(parts[0][0], *parts[0][1])
            spoken = item.frame_s is None and not item.boxes
            shown_s = item.frame_s or (citation.start_s + citation.end_s) / 2 * spoken
            shown_s = shown_s or item.start_s
            if citation.frame_uri is None and (jpeg := store.jpeg_at(FRAMES, shown_s)):
                citation.frame_uri = index.cache().link(shown_s, jpeg)
    return citations


def footage(index: VideoIndex, video: str, span: Span) -> list[tuple[Path, Span]]:
    """The files that hold a span, each with its part in the file's own time."""
    file = index.facts.get("replayed") if index.is_stream else (video, 0.0)
    if file and span.start_s >= file[1] and not scheme(file[0]):
        return [(Path(file[0]).expanduser(), Span(span.start_s - file[1], span.end_s - file[1]))]
    return recorded(index.folder, span)
