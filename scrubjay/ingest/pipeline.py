"""Runs the decoder and each observing tool in a thread of its own."""

import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from scrubjay.errors import ScrubjayError
from scrubjay.ingest.cores import confine
from scrubjay.ingest.observer import Observer
from scrubjay.ingest.run import CAPACITY, Run
from scrubjay.records import Sound
from scrubjay.tooling.base import Tool

if TYPE_CHECKING:
    from scrubjay.media.decode import Source

REPORT_EVERY_S = 0.25


def run_pipeline(
    run: Run,
    tools: Sequence[Tool],
    source: "Source | None",
    starts_s: Mapping[str, float],
    report: Callable[[], None],
) -> None:
    """Returns when every tool has ended or failed. `report` is called from this thread."""
    run.marks.update(starts_s)
    run.running.update(starts_s)
    jobs: dict[str, Callable[[], None]] = {
        tool.track: Observer(tool, run, starts_s[tool.track]).drive for tool in tools
    }
    if source is not None:
        readers = {tool.track: tool.reads for tool in tools if tool.reads in CAPACITY}
        run.inboxes.update({track: deque() for track in readers})
        run.running.add("source")
        jobs["source"] = lambda: _pump(run, source, readers)
    threads = [
        threading.Thread(target=_work, args=(run, name, job), name=f"scrubjay-{name}", daemon=True)
        for name, job in jobs.items()
    ]
    try:
        for thread in threads:
            thread.start()
        # Not by `join`, which Ctrl-C leaves believing that its thread has ended. The interpreter
        # would then exit under a model that is still running, and the process would abort.
        while run.running:
            report()
            with run.changed:
                run.changed.wait_for(lambda: not run.running, REPORT_EVERY_S)
        report()
    finally:
        run.stop()
        for thread in threads:
            if thread.is_alive():
                thread.join()


def _work(run: Run, name: str, job: Callable[[], None]) -> None:
    began = time.perf_counter()
    try:
        confine(run.models.settings.threads)
        job()
    except Exception as error:  # a tool may raise anything; the other tracks carry on
        run.failures[name] = error
        if isinstance(error, ScrubjayError) and run.path:  # the user must act, so do not go on
            run.stop()
    finally:
        with run.changed:
            run.elapsed_s[name] = time.perf_counter() - began
            run.running.discard(name)
            run.changed.notify_all()


def _pump(run: Run, source: "Source", readers: Mapping[str, str]) -> None:
    pictures_from_s = min(
        (run.marks[track] for track, kind in readers.items() if kind == "picture"), default=None
    )
    for item in source.read(pictures_from_s, sound="sound" in readers.values()):
        kind = "sound" if isinstance(item, Sound) else "picture"
        with run.changed:
            if item[0] > run.newest_s:
                run.newest_s = item[0]
                run.arrivals.append((run.newest_s, time.monotonic()))
            for track in (track for track in readers if readers[track] == kind):
                inbox = run.inboxes[track]
                while len(inbox) >= CAPACITY[kind] and track in run.running and not run.stopping:
                    if run.paced and kind == "sound":
                        dropped = inbox.popleft()
                        run.skipped_s[track] += dropped.end_s - dropped.start_s
                    else:
                        run.changed.wait()
                if track in run.running:
                    inbox.append(item)
            run.changed.notify_all()
            if run.stopping or not run.running & readers.keys():
                return
    with run.changed:
        run.newest_s = source.end_s
        run.whole.add("source")
