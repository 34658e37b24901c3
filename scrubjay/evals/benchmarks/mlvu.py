"""MLVU: one JSON list a task. The answer is an option's text, or a paragraph for a judge.

lmms-eval's copy has all the tasks in one table, with other field names and a letter for an answer.
"""

import re
from string import ascii_uppercase as LETTERS

from scrubjay.evals.benchmarks.fields import choices, letters_by_text, letters_of
from scrubjay.evals.suite import Benchmark, Question, Result, Row, accuracy_by, mean

_FOLDERS = {
    "plotQA": "1_plotQA",
    "findNeedle": "2_needle",
    "needle": "2_needle",
    "ego": "3_ego",
    "count": "4_count",
    "order": "5_order",
    "anomaly_reco": "6_anomaly_reco",
    "topic_reasoning": "7_topic_reasoning",
    "subPlot": "8_sub_scene",
    "summary": "9_summary",
}


def _flatten(row: Row) -> list[Row]:
    """A row of lmms-eval's becomes one of MLVU's own."""
    if "video_name" not in row:
        return [row]
    stem, *listed = re.split(r"\n\s*\([A-Z]\)\s*", row["question"])
    own = {"video": row["video_name"], "question_type": row["task_type"], "question": stem.strip()}
    own |= {name: row[name] for name in ("question_id", "answer") if row.get(name) is not None}
    # The letter refers to the options as the question lists them.
    if given := [option.strip() for option in listed] or row.get("candidates"):
        own["candidates"] = options = choices(given)
        if "answer" in own:
            own["answer"] = options[LETTERS.index(letters_of(own["answer"], options)[0])]
    return [own]


def _parse(row: Row, fallback_id: str) -> Question:
    task = row["question_type"]
    options = choices(row["candidates"]) if "candidates" in row else []
    if "answer" not in row:  # the test set
        accept = []
    elif options:
        accept = letters_by_text(str(row["answer"]), options)
    else:
        accept = [row["answer"], *row.get("scoring_points", [])]
    folder = _FOLDERS.get(task, task)
    return Question(
        id=str(row.get("question_id", f"{task}-{fallback_id}")),
        videos=[f"{under}{row['video']}" for under in (f"video/{folder}/", f"{folder}/", "")],
        question=row["question"],
        options=options,
        marking="none" if not accept else "choice" if options else "judge",
        accept=accept,
        kind=task,
        group="multiple-choice" if options else "generation",
        source={"video": row["video"]},
    )


def _score(results: list[Result]) -> dict[str, float]:
    """The unweighted mean over the multiple-choice tasks."""
    tasks = accuracy_by([r for r in results if r.question.options], lambda q: q.kind)
    return {"M-Avg": mean(tasks.values())} | accuracy_by(results, lambda q: q.kind)


def _prediction(result: Result) -> Row:
    question = result.question
    if not question.options:
        return {"video_name": question.source["video"], "Q": question.question,
                "A": next(iter(question.accept), ""), "pred": result.reply}  # fmt: skip
    return {"question_id": question.id, "question_type": question.kind, "option": result.reply,
            "text": question.options[LETTERS.index(result.reply)] if result.reply else ""}  # fmt: skip


BENCHMARK = Benchmark(
    "MLVU",
    recognises=lambda row: (
        {"video", "question_type", "duration"} <= row.keys()
        or {"video_name", "task_type", "question"} <= row.keys()
    ),
    flatten=_flatten,
    parse=_parse,
    score=_score,
    predictions=lambda results: [_prediction(result) for result in results],
)
