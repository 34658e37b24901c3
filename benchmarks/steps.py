"""Times Scrubjay's own work between a leading model's calls.

python benchmarks/steps.py VIDEO [--zoom-only]
"""

import time
from pathlib import Path
from statistics import median

import numpy as np
import typer

import scrubjay
from scrubjay.media.container import probe
from scrubjay.media.seeking import pictures_at
from scrubjay.models.roles import Called, Limits


class Instant:
    """A model that takes one step, then declines, and notes the time between."""

    limits = Limits(calls_tools=True)

    def __init__(self) -> None:
        self.step: tuple[str, dict] | None = None
        self.left = self.gap_s = 0.0

    def call(self, prompt: list, tools: list, max_tokens: int) -> Called:
        self.gap_s, self.left = time.perf_counter() - self.left, time.perf_counter()
        step, self.step = self.step, None
        return Called("", [step]) if step else Called("NOT FOUND")


def main(video: Path, zoom_only: bool = False) -> None:
    length_s = probe(video)
    places_s, zooms_s = np.linspace(0.1 * length_s, 0.9 * length_s, 7).tolist(), []
    for start_s in places_s:
        began, times_s = time.perf_counter(), np.linspace(start_s, start_s + 2, 9).tolist()
        [picture.image(896) for picture in pictures_at(video, times_s, length_s)]
        zooms_s.append(time.perf_counter() - began)
    print(f"Decoding 9 frames of 2 s: median {median(zooms_s):.2f} s, at most {max(zooms_s):.2f} s")
    if zoom_only:
        return
    graph = scrubjay.build_graph(scrubjay.Settings(model=(model := Instant()), cache=False))
    steps = {
        "search words": lambda s: (
            "search",
            {"query": f"what is due in {s:.0f} days", "by": "words"},
        ),
        "search look": lambda s: ("search", {"query": f"{s:.0f} people outside", "by": "look"}),
        "read 3 min": lambda s: ("read", {"start": s, "end": s + 180}),
        "look, 16 frames of 2 min": lambda s: ("look", {"start": s, "end": s + 120}),
        "look, 9 frames of 2 s": lambda s: ("look", {"start": s, "end": s + 2, "rate": 4}),
        "detect": lambda s: ("detect", {"objects": ["person"], "at": s}),
    }
    for name, step in steps.items():
        gaps_s = []
        for start_s in places_s:
            model.step = step(start_s)
            graph.invoke({"video": str(video), "question": "Who spoke of the plan?"})
            gaps_s.append(model.gap_s)
        print(f"{name}: median {median(gaps_s):.2f} s")


if __name__ == "__main__":
    typer.run(main)
