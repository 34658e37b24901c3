"""A suite's videos, each indexed and asked by one worker of a cluster."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from scrubjay.addresses import scheme, shown
from scrubjay.contact_sheet import path_of
from scrubjay.evals.asking import Evaluator
from scrubjay.evals.suite import Question, Result
from scrubjay.index.database import explained
from scrubjay.scale.pool import spread
from scrubjay.scale.scratch_home import publish, scratch_home
from scrubjay.settings import Settings

Sitting = tuple[str, list[Question]]


def ask_on(address: str, batches: Sequence[Sitting], evaluator: Evaluator) -> Iterator[Result]:
    """The frames come back too, since a worker keeps nothing for the report to show."""
    frames = evaluator.folder.absolute() / "frames"
    root = evaluator.subtitle_root and evaluator.subtitle_root.absolute()
    job = partial(_ask_all, evaluator=replace(evaluator, subtitle_root=root))
    anywhere = [(v if scheme(v) else str(Path(v).absolute()), own) for v, own in batches]
    for (_, questions), returned, cause in spread(address, job, anywhere, evaluator.settings):
        if cause:
            yield from (Result(question=question, error=cause) for question in questions)
            continue
        lines, jpegs = returned
        for uri, jpeg in jpegs.items():
            with explained(frames):
                frames.mkdir(exist_ok=True)
                (path := frames / f"{hashlib.sha256(jpeg).hexdigest()[:16]}.jpg").write_bytes(jpeg)
            lines = [line.replace(uri, path.as_uri()) for line in lines]
        yield from map(Result.model_validate_json, lines)


def _ask_all(
    batch: Sitting, settings: Settings, evaluator: Evaluator
) -> tuple[list[str], dict[str, bytes]]:
    with scratch_home(settings) as own:
        evaluator = replace(evaluator, settings=own, folder=own.home)
        results = list(evaluator.ask_all(*batch))
        if any(result.video for result in results) and evaluator.indexed.worked:
            publish(evaluator.indexed.key, shown(batch[0]), own)
        uris = {item.frame_uri for result in results for item in result.evidence}
        uris |= {
            c.frame_uri for result in results if result.answer for c in result.answer.citations
        }
        jpegs = {uri: Path(path_of(uri)).read_bytes() for uri in uris if uri}
    return [result.model_dump_json() for result in results], jpegs
