"""Evidence as citations that can be read and played."""

from collections.abc import Sequence
from pathlib import Path

from scrubjay.evidence import Citation, Evidence
from scrubjay.graph.state import Asked, Context
from scrubjay.index import catalog
from scrubjay.index.segments import media_uri, recorded
from scrubjay.index.store import Store


def cite(used: Sequence[Evidence], asked: Asked, context: Context) -> list[Citation]:
    home = context.models.settings.home
    file: tuple[str, float] | None = asked.video, 0.0  # and where in the timeline it starts
    if asked.stream:
        with Store(catalog.index_path(home, asked.key)) as store:
            file = store.fact("replayed")
    citations = [Citation.of(item, asked.video) for item in used]
    for citation in citations:
        start_s, end_s = citation.start_s, citation.end_s
        citation.clock = asked.clock(start_s)
        if file and start_s >= file[1]:
            path = Path(file[0]).expanduser()
            citation.media_uri = media_uri(path, start_s - file[1], end_s - file[1])
        else:
            citation.media_uri = recorded(catalog.folder(home, asked.key), start_s, end_s)
    return citations
