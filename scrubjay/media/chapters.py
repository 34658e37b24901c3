"""The chapters that a file's author gave it."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import av

from scrubjay.errors import MediaError
from scrubjay.media.container import open_file
from scrubjay.records import Record
from scrubjay.text import printable

MAX_TITLE_CHARACTERS = 200
_MUXERS = {"mov": "mp4", "matroska": "matroska"}  # by demuxer, for the formats that hold chapters

Mark = tuple[float, str]  # where a chapter starts, and its title


def read_chapters(path: Path) -> list[Record]:
    with open_file(path) as container:
        origin_s = (container.start_time or 0) / av.time_base
        marks = [
            (float(chapter["start"] * tick_s) - origin_s, _title(chapter["metadata"]))
            for chapter in container.chapters()
            if (tick_s := chapter["time_base"])
        ]
        records = as_records(marks, (container.duration or 0) / av.time_base)
    # Some recorders mark the whole file as one chapter, which divides nothing.
    return records if len(records) > 1 or any(r.start_s > 0 for r in records) else []


def as_records(marks: Iterable[Mark], length_s: float) -> list[Record]:
    """In order, each lasting until the next. Files often leave a chapter's own end out."""
    titles: dict[float, str] = {}
    for start_s, title in sorted(marks, key=lambda mark: mark[0]):
        if start_s < length_s > 0:  # a file that was cut short may list chapters that it lacks
            title = " ".join(printable(title).split())[:MAX_TITLE_CHARACTERS]
            titles[max(start_s, 0.0)] = title or titles.get(max(start_s, 0.0), "")
    return [
        Record(start_s, end_s, titles[start_s], data={"number": number})
        for number, (start_s, end_s) in enumerate(pairwise([*titles, length_s]), 1)
    ]


def add_chapters(path: Path, marks: Sequence[Mark]) -> None:
    """Puts chapters into a file that has none, without encoding it again."""
    draft = path.with_name(f".chapters{path.suffix}")
    try:
        with open_file(path) as source:
            if source.chapters():
                return
            if (muxer := _MUXERS.get(source.format.name.partition(",")[0])) is None:
                raise MediaError(f"a file in the {source.format.name} format cannot hold chapters")
            with av.open(f"file:{draft}", "w", muxer) as output:
                output.metadata.update(source.metadata)
                kept = [s for s in source.streams if s.type in ("video", "audio", "subtitle")]
                copies = {s.index: output.add_stream_from_template(s, opaque=True) for s in kept}
                for stream in kept:
                    copies[stream.index].metadata.update(stream.metadata)
                    copies[stream.index].disposition = stream.disposition
                output.set_chapters([
                    {"id": number, "start": round(1000 * part.start_s), "end": round(1000 * part.end_s),
                     "time_base": Fraction(1, 1000), "metadata": {"title": part.text}}
                    for number, part in enumerate(as_records(marks, (source.duration or 0) / av.time_base), 1)
                ])  # fmt: skip
                for packet in source.demux(tuple(kept)):
                    if packet.size:
                        packet.stream = copies[packet.stream_index]
                        output.mux(packet)
        draft.replace(path)
    except (av.FFmpegError, ValueError) as error:
        raise MediaError(str(error)) from error
    finally:
        draft.unlink(missing_ok=True)


def _title(tags: dict[str, str]) -> str:
    return next((value for key, value in tags.items() if key.lower() == "title"), "")
