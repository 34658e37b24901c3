"""Video-MME, as flat Parquet or nested JSON."""

import re
from collections.abc import Iterator

from scrubjay.evals.benchmarks.fields import choices, letters_of
from scrubjay.evals.suite import Benchmark, Question, Result, Row, accuracy, accuracy_by

_OF_VIDEO = ("video_id", "duration", "domain", "sub_category")
_OF_QUESTION = ("question_id", "task_type", "question", "options", "answer")


def _flatten(entry: Row) -> Iterator[Row]:
    yield from ({**entry, **question} for question in entry.get("questions", [entry]))


def _parse(row: Row, fallback_id: str) -> Question:
    # The file is named by its YouTube id. The official template has none, so try its number.
    stem = row.get("videoID") or re.sub(r".*[=/]", "", row.get("url", "")) or row["video_id"]
    options = choices(row["options"])
    return Question(
        id=str(row["question_id"]),
        videos=[
            f"{folder}{stem}.{end}" for folder in ("data/", "") for end in ("mp4", "MP4", "mkv")
        ],
        question=row["question"],
        options=options,
        marking="choice",
        accept=letters_of(row["answer"], options),
        kind=row["task_type"],
        group=row["duration"],
        split=row["duration"],
        subtitles=f"subtitle/{stem}.srt",
        source={name: row.get(name) for name in _OF_VIDEO + _OF_QUESTION},
    )


def _predictions(results: list[Result]) -> list[Row]:
    videos: dict[str, Row] = {}
    for result in results:
        row = result.question.source
        video = videos.setdefault(
            row["video_id"], {k: row[k] for k in _OF_VIDEO} | {"questions": []}
        )
        video["questions"].append({k: row[k] for k in _OF_QUESTION} | {"response": result.reply})
    return list(videos.values())


BENCHMARK = Benchmark(
    "Video-MME",
    recognises=lambda row: {"video_id", "sub_category"} <= row.keys(),
    flatten=_flatten,
    parse=_parse,
    score=lambda results: {"overall": accuracy(results)} | accuracy_by(results, lambda q: q.group),
    predictions=_predictions,
)
