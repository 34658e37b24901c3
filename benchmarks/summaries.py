"""Scores chapters and summaries against people's. It needs the rouge-score package.

python benchmarks/summaries.py chapters FOLDER    boundaries, beside evenly spaced ones
python benchmarks/summaries.py overviews FOLDER   ROUGE-1 of the summary of each whole recording

FOLDER holds the recordings, `chapters.jsonl` with a `video` and its `spans` for each topic, and
`questions.jsonl`, whose rows of the `kind` "general" have a `video` and a `reference` summary.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
import typer

import scrubjay

app = typer.Typer(help=__doc__, rich_markup_mode=None)
SAME_BOUNDARY_S = 30.0  # topics that start or end this close together mark one boundary


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def boundaries(edges_s: Sequence[float], length_s: float) -> list[float]:
    kept = [0.0]
    for edge_s in sorted(edges_s):
        if min(edge_s - kept[-1], length_s - edge_s) > SAME_BOUNDARY_S:
            kept.append(edge_s)
    return kept[1:]


def scores(
    found_s: Sequence[float], true_s: Sequence[float], length_s: float, tolerance_s: float
) -> tuple[float, float, float]:
    """Pk (Beeferman et al. 1999), WindowDiff (Pevzner and Hearst 2002) and boundary F1."""
    window_s = length_s / (len(true_s) + 1) / 2
    starts_s = np.arange(0, length_s - window_s)
    found, true = (
        np.searchsorted(times_s, starts_s + window_s) - np.searchsorted(times_s, starts_s)
        for times_s in (found_s, true_s)
    )
    unmatched = list(true_s)
    for time_s in found_s:
        if near := [other_s for other_s in unmatched if abs(other_s - time_s) <= tolerance_s]:
            unmatched.remove(near[0])
    f1 = 2 * (len(true_s) - len(unmatched)) / max(len(found_s) + len(true_s), 1)
    return float(np.mean((found > 0) != (true > 0))), float(np.mean(found != true)), f1


def evenly(count: int, length_s: float) -> list[float]:
    return np.linspace(0, length_s, count + 2)[1:-1].tolist()


@app.command()
def chapters(folder: Path, tolerance_s: float = 60) -> None:
    edges_s, results = defaultdict(list), defaultdict(list)
    for topic in rows(folder / "chapters.jsonl"):
        edges_s[topic["video"]] += [edge_s for span in topic["spans"] for edge_s in span]
    for video, own_s in edges_s.items():
        parts = scrubjay.summarize(folder / video).chapters
        found_s, length_s = [part.start_s for part in parts[1:]], parts[-1].end_s
        true_s = boundaries(own_s, length_s)
        for name, times_s in {
            "Scrubjay": found_s,
            "evenly, as many": evenly(len(found_s), length_s),
            "evenly, the true number": evenly(len(true_s), length_s),
        }.items():
            results[name].append(scores(times_s, true_s, length_s, tolerance_s))
    for name, own in results.items():
        pk, window_diff, f1 = np.mean(own, axis=0)
        print(f"{name}: Pk {pk:.2f}, WindowDiff {window_diff:.2f}, F1 {f1:.2f}")


@app.command()
def overviews(folder: Path) -> None:
    from rouge_score.rouge_scorer import RougeScorer

    scorer, results = RougeScorer(["rouge1"], use_stemmer=True), []
    for row in rows(folder / "questions.jsonl"):
        if row["kind"] == "general":
            text = scrubjay.summarize(folder / row["video"]).text
            results.append(100 * scorer.score(row["reference"], text)["rouge1"].fmeasure)
            print(f"{row['video']}: {results[-1]:.1f} in {len(text.split())} words. {text}")
    print(f"ROUGE-1: {mean(results):.1f} over {len(results)} recordings")


if __name__ == "__main__":
    app()
