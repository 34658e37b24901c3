"""One training run: draw, label, learn, save, and test on scenes left out."""

import json
import math
import random
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from scrubjay.api.reading import opened
from scrubjay.errors import InputError
from scrubjay.evals.loading import load_suite
from scrubjay.evals.runner import find_video, select
from scrubjay.evals.suite import Question
from scrubjay.extras import require
from scrubjay.index.database import explained
from scrubjay.library.indexing import BatchProgress
from scrubjay.models.hub import fetch
from scrubjay.models.registry import Models
from scrubjay.models.remote import is_remote
from scrubjay.records import Floats
from scrubjay.settings import Settings
from scrubjay.tools.ranker import AXES, GRADES, grades
from scrubjay.training import teacher as teaching
from scrubjay.training.pairs import Pair, Topic, contest, divide, draw, topics

DEFAULT_STEPS = 120
FRAMES_A_STEP, QUERIES_A_SIDE = 4, 2
RATE, WARM_UP = 4e-4, 0.05
SAVE_EVERY = 5  # steps


@dataclass(frozen=True)
class Report:
    """Of the tested questions, how many had the evidence ranked above the hardest wrong frame."""

    adapter: str
    tested: int
    before: int
    after: int
    embedding: int
    trained_questions: int
    pairs: int
    losses: list[float]  # of the steps taken in this run


def train_ranker(
    suite: str | Path,
    out: str | Path,
    *,
    video_root: str | Path | None = None,
    teacher: Any = None,
    kinds: Collection[str] = (),
    hold_out: str | None = None,
    steps: int = DEFAULT_STEPS,
    seed: int = 0,
    settings: Settings | None = None,
    progress: BatchProgress = lambda *_: None,
) -> Report:
    """`teacher` is a vision model, named as for its role. A run in `out` resumes."""
    require("peft", "train")
    from scrubjay.models.adapter import Student

    settings = (settings or Settings()).but(ranker_adapter=None)
    models, folder, loaded = Models(settings), Path(out).expanduser().absolute(), load_suite(suite)
    if is_remote(name := models.name("vision")) or not isinstance(
        Models(settings).given("vision"), str | Path | None
    ):
        raise InputError(
            "Only a local vision model can be trained. Pass a remote one as the teacher."
        )
    if hold_out:
        select(loaded, split=hold_out)
    every = _topics(select(loaded, kinds=kinds), video_root or loaded.path.parent, models, progress)
    trained, tested = divide(every, hold_out, seed)
    if not (trained and tested):
        raise InputError(
            f"{suite} has {len(every)} questions with spans on what is seen. Training needs some "
            "in at least two scenes, one to learn from and one to test on."
        )
    examples = list(draw(trained, tested))
    teachers = teacher and Models(settings.but(vision_model=teacher))
    recipe = {
        "model": name, "teacher": teachers and teachers.name("vision"), "steps": steps, "seed": seed,
        "questions": [topic.question.question for topic in trained],
    }  # fmt: skip

    @cache
    def label(pair: Pair) -> Floats:
        if not teachers:
            return teaching.by_embedding(pair, models)
        with opened(pair.topic.video, settings, progress=None) as (_, view):
            return teaching.by_model(pair, view, teachers)

    with _claimed(folder, recipe):
        student, losses = Student(fetch(name, "vision"), name, models.runtime(), seed), []
        for step in range(student.resume(folder), steps):
            rng = random.Random(f"{seed}:{step}")  # so that a run that resumes draws the same
            drawn = [
                _prompted(rng.choice(examples), rng, label, settings) for _ in range(FRAMES_A_STEP)
            ]
            losses.append(float(np.mean([student.learn(*example) for example in drawn])))
            student.step(RATE * rate_share(step, steps))
            if (step + 1) % SAVE_EVERY == 0 or step + 1 == steps:
                with explained(folder):
                    student.checkpoint(folder)
            progress("Training", step + 1, steps)
        with explained(folder):
            student.save(folder)
        del student
        contests = [contest(topic) for topic in tested]
        report = Report(
            adapter=str(folder),
            tested=len(tested),
            before=_wins(contests, models, progress),
            after=_wins(contests, Models(settings.but(ranker_adapter=folder)), progress),
            embedding=sum(bool(r.topic.odds[r.frame] > w.topic.odds[w.frame]) for r, w in contests),
            trained_questions=len(trained),
            pairs=sum(map(len, examples)),
            losses=losses,
        )
        (folder / "report.json").write_text(json.dumps(asdict(report), indent=2))
    return report


def rate_share(step: int, steps: int) -> float:
    """Up in a line, then down on a cosine."""
    return min((step + 1) / max(WARM_UP * steps, 1), 1) * (1 + math.cos(math.pi * step / steps)) / 2


def _topics(
    questions: Sequence[Question], root: str | Path, models: Models, progress: BatchProgress
) -> list[Topic]:
    found: list[Topic] = []
    spanned = sorted((q for q in questions if q.spans), key=lambda q: q.videos[0])
    for name, group in groupby(spanned, lambda q: q.videos[0]):
        own = list(group)
        video, report = find_video(own[0], root), partial(progress, f"Indexing {name}")
        with opened(video, models.settings, progress=report) as (_, view):
            found += topics(own, video, view, models)
    return found


def _claimed(folder: Path, recipe: Mapping[str, Any]) -> AbstractContextManager[Any]:
    path = folder / "run.json"
    with explained(folder):
        if folder.exists() and not path.exists() and any(folder.glob("adapter_*")):
            raise InputError(f"{folder} already holds an adapter. Choose another --out.")
        folder.mkdir(parents=True, exist_ok=True)
        before = json.loads(path.read_bytes()) if path.exists() else recipe
        if differing := [name for name in recipe if before.get(name) != recipe[name]]:
            raise InputError(
                f"{folder} holds a run with other {', '.join(differing)}. Choose another --out."
            )
        if not path.exists():
            path.write_text(json.dumps(recipe, indent=2))
        try:
            return FileLock(folder / ".lock").acquire(timeout=0)
        except Timeout:
            raise InputError(f"Another run is writing to {folder}.") from None


def _prompted(
    pairs: Sequence[Pair], rng: random.Random, label: Callable[[Pair], Floats], settings: Settings
) -> tuple[Any, list[str], Sequence[str], Floats]:
    """One frame, with a few right and wrong queries, each on one axis."""
    sides = [[pair for pair in pairs if pair.is_right == right] for right in (True, False)]
    chosen = [pair for side in sides for pair in rng.sample(side, min(len(side), QUERIES_A_SIDE))]
    axes = [rng.choices(range(len(AXES)), [a.weight for a in p.topic.plan.axes])[0] for p in chosen]
    prompts = [pair.prompts[axis] for pair, axis in zip(chosen, axes, strict=True)]
    wanted = np.stack([label(pair)[axis] for pair, axis in zip(chosen, axes, strict=True)])
    return _image(pairs[0], settings), prompts, GRADES, wanted


def _wins(contests: Sequence[tuple[Pair, Pair]], models: Models, progress: BatchProgress) -> int:
    def score(pair: Pair) -> float:
        chances = models.grader.choose([_image(pair, models.settings)], pair.prompts, GRADES)
        return float(np.dot(pair.topic.plan.weights, grades(chances)))

    wins = 0
    for done, (right, wrong) in enumerate(contests, 1):
        wins += score(right) > score(wrong)
        progress(
            f"Testing {'after' if models.settings.ranker_adapter else 'before'}",
            done,
            len(contests),
        )
    return wins


def _image(pair: Pair, settings: Settings) -> Any:
    with opened(pair.topic.video, settings, progress=None) as (_, view):
        return view.picture(pair.time_s)
