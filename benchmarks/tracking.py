"""Measures tracking on fixed cameras.

python benchmarks/tracking.py speed VIDEO...    the time to track each, with the models loaded
python benchmarks/tracking.py live VIDEO...     alerts for people, with all replayed at once
"""

import resource
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import typer

import scrubjay
from scrubjay.library.indexing import Indexer
from scrubjay.models.registry import Models
from scrubjay.tools.sightings import Sightings

app = typer.Typer()


@app.command()
def speed(videos: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        models = Models(scrubjay.Settings(home=scratch))
        for role in ("tracking", "image_embedding", "text_embedding"):
            models.warm_up(role)
        for video in videos:
            began = time.perf_counter()
            length_s = Indexer(models, [Sightings()]).whole(video).duration_s
            took_s = time.perf_counter() - began
            print(f"{video.name}: {took_s:.0f} s, {length_s / took_s:.1f} times real time")


@app.command()
def live(videos: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        settings, sessions, fired = scrubjay.Settings(home=scratch), {}, []

        def note(alert: scrubjay.Alert) -> None:
            fired.append((alert.video, sessions[alert.video].status.newest_s))

        for video in videos:
            session = scrubjay.watch(video, alerts=["a person"], on_alert=note, settings=settings)
            sessions[session.name] = stack.enter_context(session)
        while not all(session.wait(10) for session in sessions.values()):
            print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")
        for name, session in sessions.items():
            people = scrubjay.export(name, "sightings", settings=settings)
            print(name, "arrivals:", [r.start_s for r in people if "person" in r.text])
            print(name, "alerts delivered:", [time_s for own, time_s in fired if own == name])
            print(name, "seconds skipped:", session.status.skipped_s)


if __name__ == "__main__":
    app()
