"""A suite's videos, each indexed and asked by one worker of a cluster."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from scrubjay.cluster.pool import spread
from scrubjay.cluster.workbench import publish, workbench
from scrubjay.evals.asking import Examiner
from scrubjay.evals.suite import Question, Result
from scrubjay.index.database import explained
from scrubjay.library.sources import scheme, shown
from scrubjay.settings import Settings
from scrubjay.sheet import path_of

Sitting = tuple[str, list[Question]]


def sit_on(address: str, sittings: Sequence[Sitting], examiner: Examiner) -> Iterator[Result]:
    """The frames come back too, since a worker keeps nothing for the report to show."""
    frames = examiner.folder.absolute() / "frames"
    root = examiner.subtitle_root and examiner.subtitle_root.absolute()
    job = partial(_sit, examiner=replace(examiner, subtitle_root=root))
    anywhere = [(v if scheme(v) else str(Path(v).absolute()), own) for v, own in sittings]
    for (_, questions), returned, cause in spread(address, job, anywhere, examiner.settings):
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


def _sit(
    sitting: Sitting, settings: Settings, examiner: Examiner
) -> tuple[list[str], dict[str, bytes]]:
    with workbench(settings) as own:
        examiner = replace(examiner, settings=own, folder=own.home)
        results = list(examiner.sit(*sitting))
        if any(result.video for result in results) and examiner.indexed.worked:
            publish(examiner.indexed.key, shown(sitting[0]), own)
        uris = {item.frame_uri for result in results for item in result.evidence}
        uris |= {
            c.frame_uri for result in results if result.answer for c in result.answer.citations
        }
        jpegs = {uri: Path(path_of(uri)).read_bytes() for uri in uris if uri}
    return [result.model_dump_json() for result in results], jpegs
