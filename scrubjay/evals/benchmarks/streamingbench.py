"""StreamingBench, as nested JSON or CSV. A question may use all that came before its time."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from string import ascii_uppercase as LETTERS
from typing import Any

from scrubjay.evals.benchmarks.fields import as_list, choices, letters_of
from scrubjay.evals.suite import Benchmark, Question, Result, Row, accuracy, accuracy_by

PROACTIVE_WITHIN_S = 2.0
NEVER_S = -2 * PROACTIVE_WITHIN_S  # the scorer needs a time, and this one is near no cue
NO_LETTER = "?"  # the scorer fails on an empty reply, or leaves it out
_HIDDEN = ("captions", "questions", "history")  # `captions` describes the video: never pass it on


def _flatten(entry: Any) -> Iterator[Row]:
    if isinstance(entry, list):  # a sequence: each question is told the earlier gold answers
        history: list[tuple[str, str]] = []
        for row in (row for part in entry for row in _flatten(part)):
            yield row | {"history": list(history)}
            with suppress(KeyError, ValueError, IndexError):  # it is reported when it is parsed
                history.append((row["question"], _options(row)[LETTERS.index(row["answer"])]))
    else:
        shared = {name: value for name, value in entry.items() if name not in _HIDDEN}
        yield from (shared | question for question in entry.get("questions", [{}]))


def _seconds(stamp: str) -> float:
    if not re.fullmatch(r"(\d{1,2}:)?\d{1,2}:[0-5]?\d", stamp.strip()):
        raise ValueError(f"its time, {stamp!r}, cannot be read")
    return sum(int(part) * 60**i for i, part in enumerate(reversed(stamp.strip().split(":"))))


def _options(row: Row) -> list[str]:
    """By their prefixes, since some lists hold blanks, a split option or a stray footer."""
    listed = [str(option).strip() for option in as_list(row["options"])]
    merged: list[str] = []
    for text in (text for text in listed if "DeepL" not in text and text[2:].strip(" .")):
        for piece in re.split(rf"\s+(?={LETTERS[len(merged) + 1]}\. )", text, maxsplit=1):
            if re.match(rf"{LETTERS[len(merged)]}[.．]", piece):
                merged.append(piece[2:].strip())
            elif merged:
                merged[-1] += f" {piece}"
    return choices(merged if len(merged) > 1 else listed)


def _parse(row: Row, fallback_id: str) -> Question:
    if "video_path" in row:
        videos = [row["video_path"], PurePosixPath(row["video_path"]).name]
    else:
        task, sample = re.split(r"_(sample_\d+)_\d+$", row["question_id"])[:2]
        videos = [f"{task}/{sample}/video.mp4", f"{sample}/video.mp4"]
    common = {
        "id": row.get("question_id", fallback_id),
        "videos": videos,
        "at": _seconds(row["time_stamp"]),
        "kind": row["task_type"],
        "source": {name: value for name, value in row.items() if name not in _HIDDEN},
    }
    if "ground_truth_time_stamp" in row:
        due_s = _seconds(row["ground_truth_time_stamp"])
        cue = re.search(r"\bwhen (.+?)(?:,? (?:please )?output\b.*|\.?)$", row["question"], re.I)
        return Question(
            **common,
            question=cue[1] if cue else row["question"],
            marking="alert",
            accept=[row["ground_truth_output"]],
            spans=[(due_s - PROACTIVE_WITHIN_S, due_s + PROACTIVE_WITHIN_S)],
        )
    options = _options(row)
    return Question(
        **common,
        question=row["question"],
        options=options,
        history=row.get("history", []),
        sequence=fallback_id.partition("-")[0] if "history" in row else None,
        marking="choice",
        accept=letters_of(row["answer"], options),
    )


def _output(result: Result) -> Any:
    if result.question.marking != "alert":
        return result.reply or NO_LETTER
    # The scorer reads the last turn, since the official run stops at the first firing.
    fired = result.answer.citations if result.answer else []
    time_s = fired[0].start_s if fired else NEVER_S
    turn = {"role": "assistant", "content": result.reply, "time": time_s}
    return {"answered": time_s if fired else False, "dialog_history": [turn]}


def _prediction(result: Result) -> Row:
    """Under the key "Scrubjay", the model's name. The scorer skips a question that lacks it."""
    question = result.question
    output = {} if result.correct is None else {"Scrubjay": _output(result)}
    return {"video_path": question.videos[0], "questions": [question.source | output]}


def _predictions(results: list[Result]) -> list[Any]:
    """Sequential questions keep their file's layout, which is a list for each sequence."""
    if all(result.question.sequence is None for result in results):
        return [_prediction(result) for result in results]
    sequences: dict[str | None, list[Row]] = {}
    for result in results:
        sequences.setdefault(result.question.sequence, []).append(_prediction(result))
    return list(sequences.values())


BENCHMARK = Benchmark(
    "StreamingBench",
    recognises=lambda row: (
        {"video_path", "questions"} <= row.keys() or {"question_id", "time_stamp"} <= row.keys()
    ),
    flatten=_flatten,
    parse=_parse,
    score=lambda results: {"overall": accuracy(results)} | accuracy_by(results, lambda q: q.kind),
    predictions=_predictions,
)
