"""LongVideoBench. Its questions refer to its subtitles, which are JSON and may be offset."""

import json
import math
from collections.abc import Iterator
from pathlib import Path

from scrubjay.clock import parse_time
from scrubjay.errors import InputError
from scrubjay.evals.benchmarks.fields import choices, letter_at
from scrubjay.evals.suite import Benchmark, Question, Row, accuracy, accuracy_by
from scrubjay.media.sidecar import MAX_SUBTITLE_BYTES
from scrubjay.media.subtitles import Cue
from scrubjay.text import read_text


def _parse(row: Row, fallback_id: str) -> Question:
    options, labelled = choices(row["candidates"]), "correct_choice" in row
    return Question(
        id=row["id"],
        videos=[f"videos/{row['video_path']}", row["video_path"]],
        question=row["question"],
        options=options,
        marking="choice" if labelled else "none",
        accept=letter_at(row["correct_choice"], options) if labelled else [],
        kind=row["question_category"],
        group=f"{row['duration_group']} s",
        split=str(row["duration_group"]),
        subtitles=f"subtitles/{row['subtitle_path']}",
        subtitle_shift_s=row.get("starting_timestamp_for_subtitles", 0),
        source={"duration": row["duration"]},
    )


def cues(path: Path, question: Question) -> Iterator[Cue]:
    shift_s, duration_s = question.subtitle_shift_s, question.source["duration"]
    try:
        for line in json.loads(read_text(path, max_bytes=MAX_SUBTITLE_BYTES)):
            if "timestamp" in line:
                (start_s, end_s), text = line["timestamp"], line["text"]
                end_s = end_s if isinstance(end_s, int | float) else math.inf
            else:
                start_s, end_s, text = (
                    parse_time(line["start"]),
                    parse_time(line["end"]),
                    line["line"],
                )
            start_s, end_s = max(start_s - shift_s, 0), min(end_s - shift_s, duration_s)
            if start_s < end_s:
                yield Cue(start_s, end_s, text)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"Cannot read the subtitles in {path}: {error}") from error


BENCHMARK = Benchmark(
    "LongVideoBench",
    recognises=lambda row: {"video_path", "candidates", "subtitle_path"} <= row.keys(),
    flatten=lambda row: [row],
    parse=_parse,
    score=lambda results: {"overall": accuracy(results)} | accuracy_by(results, lambda q: q.group),
    predictions=lambda results: {result.question.id: result.reply for result in results},
)
