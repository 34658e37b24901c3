"""The Python interface. The command is a thin layer over it."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrubjay.errors import InputError, ScrubjayError
from scrubjay.evidence import Answer
from scrubjay.index import catalog
from scrubjay.index.store import Store
from scrubjay.ingest.files import Indexed, Progress, index_file
from scrubjay.models.cast import Models
from scrubjay.records import Record
from scrubjay.settings import Settings, require_known
from scrubjay.tools.captioner import CAPTION
from scrubjay.tools.registry import Tools, assemble, observers

if TYPE_CHECKING:
    from scrubjay.graph.ask import Graph

Video = str | os.PathLike[str]

MEDIA_SUFFIXES = frozenset(
    ".mp4 .m4v .mov .mkv .webm .avi .ts .mts .m2ts .mpg .mpeg .flv .wmv .3gp .ogv .mxf .gif "  # noqa: SIM905
    ".mp3 .m4a .wav .flac .ogg .opus .aac".split()
)


def _quietly(done_s: float, total_s: float | None) -> None:
    pass


def ask(
    video: Video,
    question: str,
    options: Sequence[str] | None = None,
    at: float | str | None = None,
    *,
    settings: Settings | None = None,
    tools: Tools = (),
    progress: Progress = _quietly,
) -> Answer:
    """Answers a question about a file, indexing it if it is new, or about a named stream."""
    from scrubjay.graph.ask import build_graph

    return run(build_graph(settings, tools), video, question, options, at, progress=progress)


def run(
    graph: "Graph",
    video: Video,
    question: str,
    options: Sequence[str] | None = None,
    at: float | str | None = None,
    *,
    progress: Progress = _quietly,
) -> Answer:
    inputs = {"video": os.fspath(video), "question": question, "options": options, "at": at}
    chunk: Any
    for mode, chunk in graph.stream(inputs, stream_mode=["custom", "values"]):
        if mode == "values":
            state = chunk
        elif isinstance(chunk, dict) and "indexed_s" in chunk:
            progress(chunk["indexed_s"], chunk["total_s"])
    return state["answer"]


def index_video(
    video: Video,
    *,
    settings: Settings | None = None,
    tools: Tools = (),
    progress: Progress = _quietly,
) -> Indexed:
    """Brings every track of a file up to date. It does nothing if they are."""
    settings = settings or Settings()
    observing = observers(assemble(settings, tools), captions=settings.captions)
    indexed = index_file(Path(video).expanduser(), observing, Models(settings), progress=progress)
    _require_whole(indexed, video)
    return indexed


def find_videos(paths: Iterable[Video]) -> list[Path]:
    """The files among the paths, and the videos and recordings under the folders."""
    found = []
    for path in (Path(given).expanduser() for given in paths):
        if not path.is_dir():
            found.append(path)
        elif inside := sorted(
            file
            for file in path.rglob("*")
            if file.suffix.lower() in MEDIA_SUFFIXES and file.is_file()
            if not any(part.startswith(".") for part in file.relative_to(path).parts)
        ):
            found += inside
        else:
            raise InputError(f"There are no videos under {path}.")
    return list(dict.fromkeys(found))


def export(
    video: Video,
    track: str = "speech",
    *,
    settings: Settings | None = None,
    tools: Tools = (),
    progress: Progress = _quietly,
) -> list[Record]:
    """A track's records, in time order. A file that is new is indexed first."""
    settings = settings or Settings()
    key = catalog.known_stream(settings.home, os.fspath(video))
    if key is None:
        settings = settings.but(captions=True) if track == CAPTION else settings
        observing = observers(assemble(settings, tools), captions=True)
        require_known(track, [tool.track for tool in observing], "track")
        key = index_video(video, settings=settings, tools=tools, progress=progress).key
    with Store(catalog.index_path(settings.home, key)) as store:
        if (stored := store.tracks().get(track)) is None:
            raise InputError(f"The stream {video} has no track named {track!r}.")
        return [record.until(stored.until_s) for record in store.records(track)]


def notes(video: Video, *, settings: Settings | None = None) -> list[str]:
    """What was wrong with a file that has been indexed, such as a missing end."""
    home = (settings or Settings()).home
    key = catalog.known_stream(home, os.fspath(video))
    key = key or catalog.file_key(home, Path(video).expanduser())
    with Store(catalog.index_path(home, key)) as store:
        return store.fact("problems", [])


def _require_whole(indexed: Indexed, video: Video) -> None:
    if indexed.failures:
        causes = "; ".join(f"{tool}: {why}" for tool, why in indexed.failures.items())
        raise ScrubjayError(f"Some tools failed on {video}. {causes}. The other tracks are saved.")
