"""OVO-Bench: questions on the past and the present, and probes of what is still to come."""

import math
from collections.abc import Iterator

from scrubjay.evals.benchmarks.fields import choices, letter_at
from scrubjay.evals.suite import Benchmark, Marking, Question, Result, Row, accuracy_by, mean

_GROUPS = {
    "backward": ("EPM", "ASI", "HLD"),
    "realtime": ("OCR", "ACR", "ATR", "STU", "FPD", "OJR"),
    "forward": ("REC", "SSR", "CRR"),
}
_GROUP_OF = {task: group for group, tasks in _GROUPS.items() for task in tasks}


def _flatten(entry: Row) -> Iterator[Row]:
    if "test_info" not in entry:
        yield entry
    for number, probe in enumerate(entry.get("test_info", [])):
        yield {**entry, **probe, "probe": number, "asked": probe}


def _parse(row: Row, fallback_id: str) -> Question:
    task = row["task"]
    common = {
        "id": f"{row['id']}_{row['probe']}" if "probe" in row else str(row["id"]),
        "videos": [row["video"], f"src_videos/{row['video']}"],
        "at": math.ceil(row["realtime"]),  # where the official clips end
        "kind": task,
        "group": _GROUP_OF[task],
        "split": _GROUP_OF[task],
        "source": {"id": row["id"], "video": row["video"], "probe": row.get("asked")},
    }
    if task == "REC":
        asked = f'How many times does "{row["activity"]}" happen?'
        return Question(**common, question=asked, marking="contains", accept=[str(row["count"])])
    if task == "CRR":  # "yes" is finding an answer by then, and "no" is declining
        marking: Marking = "finds" if row["type"] else "declines"
        return Question(**common, question=row["question"], marking=marking)
    if task == "SSR":
        asked = f"Is the person doing this step right now: {row['step']}?"
        options, gold = ["Yes", "No"], 1 - row["type"]
    else:  # `answer` is free text that often differs from the options, so only `gt` counts
        asked, options, gold = row["question"], choices(row["options"]), row["gt"]
    return Question(
        **common, question=asked, options=options, marking="choice", accept=letter_at(gold, options)
    )


def _score(results: list[Result]) -> dict[str, float]:
    """The mean over tasks, then over the three groups."""
    tasks = accuracy_by(results, lambda q: q.kind)
    groups = {
        group: mean(tasks[task] for task in names if task in tasks)
        for group, names in _GROUPS.items()
        if tasks.keys() & set(names)
    }
    return {"overall": mean(groups.values())} | groups | tasks


def _predictions(results: list[Result]) -> dict[str, list[Row]]:
    entries: dict[str, dict[int, Row]] = {group: {} for group in _GROUPS}
    for result in results:
        question, source, answer = result.question, result.question.source, result.answer
        entry = entries[question.group].setdefault(
            source["id"], {"id": source["id"], "video": source["video"], "task": question.kind}
        )
        if source["probe"] is None:
            entry.update(
                question=question.question, response=result.reply, ground_truth=question.accept[0]
            )
            continue
        found = bool(answer and answer.found)
        responses = {"REC": result.reply if found else "0", "CRR": "Yes" if found else "No"}
        response = responses.get(question.kind, "Yes" if result.reply == "A" else "No")
        entry.setdefault("test_info", []).append(source["probe"] | {"response": response})
    return {group: list(own.values()) for group, own in entries.items()}


BENCHMARK = Benchmark(
    "OVO-Bench",
    recognises=lambda row: {"task", "video"} <= row.keys() and row["task"] in _GROUP_OF,
    flatten=_flatten,
    parse=_parse,
    score=_score,
    predictions=_predictions,
)
