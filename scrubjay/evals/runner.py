"""Asks a suite's questions, a video at a time, writing each result as it comes."""

import hashlib
import json
import random
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import Any

from filelock import FileLock, Timeout

from scrubjay.addresses import scheme, shown
from scrubjay.errors import InputError, MediaError, ScrubjayError
from scrubjay.evals.asking import Evaluator
from scrubjay.evals.loading import load_suite
from scrubjay.evals.manifest import manifest, recipe
from scrubjay.evals.report import write_report
from scrubjay.evals.suite import Question, Result, Suite, labelled
from scrubjay.evals.summary import MANIFEST, Run, append_result, as_json, read_results
from scrubjay.index.database import explained
from scrubjay.index.listing import entries
from scrubjay.library.stores import opened
from scrubjay.media.container import probe
from scrubjay.models.registry import Models
from scrubjay.settings import Settings, require_known
from scrubjay.toolbox import Tools, assemble


@dataclass(frozen=True)
class DryRun:
    questions: int
    videos: int
    missing: list[str]  # absent or unreadable
    broken: list[str]
    hours_to_index: float  # of video that has no whole index yet


def select(
    suite: Suite,
    *,
    kinds: Collection[str] = (),
    videos: Collection[str] = (),
    split: str | None = None,
    sample: int | None = None,
    seed: int = 0,
    limit: int | None = None,
) -> list[Question]:
    """`kinds` also takes groups, and `videos` takes paths, file names or stems.

    A sample is drawn before the limit is applied.
    """

    def names_of(question: Question) -> set[str]:
        paths = [PurePosixPath(video) for video in question.videos]
        return {*question.videos, *(name for path in paths for name in (path.name, path.stem))}

    questions = suite.questions
    for video in videos:
        if not any(video in names_of(question) for question in questions):
            require_known(
                video, sorted({PurePosixPath(q.videos[0]).stem for q in questions}), "video"
            )
    questions = [
        q for q in labelled(questions, kinds, split) if not videos or names_of(q) & {*videos}
    ]
    if sample is not None and sample < len(questions):
        drawn = set(random.Random(seed).sample(sorted(q.id for q in questions), sample))
        questions = [question for question in questions if question.id in drawn]
    if not questions[:limit]:
        raise InputError("No question passes these filters.")
    return questions[:limit]


def dry_run(
    suite: str | Path,
    *,
    video_root: str | Path | None = None,
    settings: Settings | None = None,
    **filters: Any,
) -> DryRun:
    loaded = load_suite(suite)
    questions = select(loaded, **filters)
    root = video_root or loaded.path.parent
    done = {e.video for e in entries((settings or Settings()).home) if e.state == "complete"}
    videos = {question.videos[0]: question for question in questions}
    missing, seconds = [], 0.0
    for name, question in videos.items():
        video = None
        try:
            video = find_video(question, root)
            if not scheme(video) and str(Path(video).absolute()) not in done:
                seconds += probe(Path(video)) or 0.0
        except MediaError as error:
            missing.append(f"{name} ({error})" if video else name)
    return DryRun(len(questions), len(videos), missing, loaded.broken, seconds / 3600)


def evaluate(
    suite: str | Path,
    *,
    out: str | Path | None = None,
    video_root: str | Path | None = None,
    judge: Any = None,
    subtitles: bool = False,
    ray: str | None = None,
    settings: Settings | None = None,
    tools: Tools = (),
    progress: Callable[[float, float | None], None] = lambda *_: None,
    **filters: Any,
) -> Run:
    """Runs a suite, or the rest of it. `filters` are those of `select`.

    `judge` is a text model for tasks that need one. `subtitles` gives Video-MME its own.
    `ray` is a cluster's address, or "local".
    """
    loaded, settings, tools = load_suite(suite), settings or Settings(), list(tools)
    questions, models = select(loaded, **filters), Models(settings)
    root = video_root or loaded.path.parent
    judges = Models(settings.but(text_model=judge)) if judge else None
    subtitles = subtitles or loaded.benchmark.name == "LongVideoBench"
    if subtitles and scheme(str(root)):
        raise InputError("A benchmark's own subtitles are read from a folder, not an object store.")
    shaping = recipe(
        loaded, models, assemble(settings, tools),
        judge=judges and judges.name("text"), whole_subtitles=subtitles,
    )  # fmt: skip
    digest = hashlib.sha256(json.dumps(shaping).encode()).hexdigest()[:8]
    folder = Path(out or Path("runs") / f"{loaded.name}-{settings.preset}-{digest}")
    with explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / ".lock").acquire(timeout=0)
        except Timeout:
            raise InputError(f"Another evaluation is writing to {folder}.") from None
    with lock:
        if (folder / MANIFEST).exists():
            _require_same(Run.load(folder).manifest["recipe"], shaping, folder)
        _write_json(folder / MANIFEST, manifest(loaded, models, shaping))
        results = read_results(folder)
        todo = [q for q in questions if q.id not in results or results[q.id].error]
        evaluator = Evaluator(settings, tools, judges, Path(root) if subtitles else None, folder)
        for done, result in enumerate(_ask_all(todo, root, evaluator, ray), 1):
            results[result.question.id] = result
            with explained(folder):
                append_result(folder, result)
            progress(done, len(todo))
        run = Run(folder, manifest(loaded, models, shaping), [results[q.id] for q in questions])
        _write_json(folder / MANIFEST, run.manifest)  # now that the models have been fetched
        _write_json(folder / "summary.json", as_json(run.summary()))
        _write_json(folder / "predictions.json", run.benchmark.predictions(run.results))
        with explained(folder):
            write_report(run)
    return run


def find_video(question: Question, root: str | Path) -> str:
    """`root` is a folder, or an address in an object store."""
    for name in question.videos:
        if not scheme(str(root)):
            if (file := Path(root, name)).is_file():
                return str(file)
            continue
        with opened(address := f"{str(root).rstrip('/')}/{name}") as (store, path):
            if store.isfile(path):
                return address
    raise MediaError(f"The video {question.videos[0]} is not under {shown(str(root))}.")


def _ask_all(
    questions: list[Question], root: str | Path, evaluator: Evaluator, ray: str | None
) -> Iterator[Result]:
    if evaluator.settings.method.is_for_live_questions:
        yield from (Result(question=question) for question in questions if question.at is None)
        questions = [question for question in questions if question.at is not None]
    batches = []
    for _, group in groupby(sorted(questions, key=lambda q: q.videos[0]), lambda q: q.videos[0]):
        own = list(group)
        try:
            batches.append((find_video(own[0], root), own))
        except MediaError as error:
            yield from (Result(question=question, error=str(error)) for question in own)
    if ray:
        from scrubjay.evals.remotely import ask_on

        yield from ask_on(ray, batches, evaluator)
    else:
        for video, own in batches:
            yield from evaluator.ask_all(video, own)


def _require_same(before: dict[str, Any], now: dict[str, Any], folder: Path) -> None:
    if differing := [name for name in now if before.get(name) != now[name]]:
        raise ScrubjayError(
            f"{folder} holds a run with other {', '.join(differing)}. Choose another --out."
        )


def _write_json(path: Path, value: Any) -> None:
    with explained(path):
        draft = path.with_suffix(".tmp")
        draft.write_text(json.dumps(value, indent=2), encoding="utf-8")
        draft.replace(path)
