"""Measures what lies past one machine.

python benchmarks/archive.py ray VIDEO            two one-core workers, beside one
python benchmarks/archive.py chroma VIDEO SUITE   a Chroma server beside exact search, as it grows
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

import numpy as np
import typer
from clips import excerpt

import scrubjay
from scrubjay import evals
from scrubjay.index.catalog import disk_use
from scrubjay.models.registry import Models
from scrubjay.records import vectors
from scrubjay.scale.chroma import BATCH, Mirror
from scrubjay.scale.connection import without_reporting

app = typer.Typer(help=__doc__, rich_markup_mode=None)
FRAMES_A_SCENE = 10


@app.command("ray")
def workers(video: Path, clips: int = 12, length_s: float = 120) -> None:
    """From submitting the batch to its end, so each worker's loading of models is included."""
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    import ray

    taken = []
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "videos")).mkdir()
        for number in range(clips):
            excerpt(video, folder / f"{number:02}.mkv", number * length_s, length_s)
        for count in (1, 2):
            with without_reporting():
                ray.init("local", num_cpus=count, include_dashboard=False, logging_level="ERROR")
            settings, began = (
                scrubjay.Settings(home=Path(scratch, str(count)), threads=1),
                time.perf_counter(),
            )
            outcomes = scrubjay.index_videos(folder, ray="local", settings=settings)
            taken.append(time.perf_counter() - began)
            ray.shutdown()
            video_s = sum(outcome.indexed.duration_s for outcome in outcomes)
            print(f"{count} workers: {video_s:.0f} s of video in {taken[-1]:.0f} s", flush=True)
    print(f"ratio {taken[0] / taken[1]:.2f}")


def lookalikes(real: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Batches of made-up scenes, spread as the real frames are between and within scenes."""
    centred, steps = real - real.mean(axis=0), np.diff(real, axis=0)
    steps = steps[np.linalg.norm(steps, axis=1) < np.median(np.linalg.norm(steps, axis=1))]

    def like(rows: np.ndarray, count: int) -> np.ndarray:
        return rng.standard_normal((count, len(rows)), np.float32) @ rows / len(rows) ** 0.5

    while True:
        scenes = real.mean(axis=0) + like(centred, BATCH // FRAMES_A_SCENE)
        frames = np.repeat(scenes, FRAMES_A_SCENE, axis=0) + like(steps, BATCH)
        yield frames / np.linalg.norm(frames, axis=1, keepdims=True)


@app.command()
def chroma(video: Path, suite: Path, sizes: str = "10000,50000,100000,250000,500000") -> None:
    """The queries are a suite's questions, through the text tower as a search by look is."""
    questions = [q.question for q in evals.load_suite(suite).questions if q.group == "seen"][:50]
    queries = Models(scrubjay.Settings()).image_embedding.embed_texts(questions)
    batches = lookalikes(vectors(scrubjay.export(video, "embedding")), np.random.default_rng(0))
    goals = [int(size) for size in sizes.split(",")]
    held, count, adding_s = np.empty((goals[-1] + BATCH, queries.shape[1]), np.float32), 0, 0.0
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    mirror = Mirror(Models(scrubjay.Settings(chroma_url=f"http://127.0.0.1:{port}")))
    with tempfile.TemporaryDirectory() as scratch:
        program = [Path(sys.executable).with_name("chroma"), "run", "--host", "127.0.0.1"]
        server = subprocess.Popen(
            [*program, "--port", str(port), "--path", scratch], stdout=subprocess.DEVNULL
        )
        try:
            for goal in goals:
                began = time.perf_counter()
                while count < goal:
                    held[count : count + BATCH] = batch = next(batches)
                    ids = [str(count + i) for i in range(BATCH)]
                    mirror.call(mirror.name("look"), "upsert", ids=ids, embeddings=batch)
                    count += BATCH
                adding_s += time.perf_counter() - began
                rows = [compared(mirror, held[:count], query) for query in queries]
                recall, exact_ms, chroma_ms = zip(*rows, strict=True)
                print(
                    f"{count}: recall@10 {mean(recall):.1%}; exact {median(exact_ms):.0f} ms, Chroma "
                    f"{median(chroma_ms):.0f} ms; {adding_s:.0f} s to add, "
                    f"{disk_use(Path(scratch)) / 1e9:.2f} GB",
                    flush=True,
                )
        finally:
            server.kill()


def compared(mirror: Mirror, held: np.ndarray, query: np.ndarray) -> tuple[float, float, float]:
    began = time.perf_counter()
    exact = np.argpartition(-(held @ query), 10)[:10]
    between = time.perf_counter()
    [ids] = mirror.call(
        mirror.name("look"), "query", query_embeddings=[query], n_results=10, include=[]
    )["ids"]
    recall = len(set(exact.tolist()) & set(map(int, ids))) / 10
    return recall, 1000 * (between - began), 1000 * (time.perf_counter() - between)


if __name__ == "__main__":
    app()
