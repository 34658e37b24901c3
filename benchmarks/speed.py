"""Times Scrubjay beside its baselines, in one run.

python benchmarks/speed.py index VIDEO --peer ENV   a fresh index, beside watch-skill's in ENV
    with --ask QUESTION, also the first answer from a home that has no index
python benchmarks/speed.py start VIDEO QUESTION     new processes on an indexed video
python benchmarks/speed.py scale VIDEO QUESTION     an excerpt, and ten of it end to end
python benchmarks/speed.py kinds VIDEO              the same footage in harder forms

To time questions beside a preset, run `scrubjay eval --no-cache` for each, then `scrubjay compare`.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import typer
from clips import encode, excerpt, frames_of, scrolling_log

import scrubjay
from scrubjay.index.listing import entries
from scrubjay.models.registry import ROLES, Models

app = typer.Typer(help=__doc__, rich_markup_mode=None)
COMMAND = [sys.executable, "-m", "scrubjay"]


class Timed(NamedTuple):
    seconds: float
    peak_gb: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.peak_gb:.2f} GB"


def timed(arguments: list, **env: object) -> Timed:
    began = time.perf_counter()
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        environment = os.environ | {name: str(value) for name, value in env.items()}
        process = subprocess.Popen(arguments, stdout=out, stderr=errors, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        out.seek(0), errors.seek(0)
        if status:
            sys.exit(f"{arguments} failed:\n{errors.read()}")
        return Timed(
            seconds, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6), out.read()
        )


def fresh_index(video: Path, home: Path) -> Timed:
    run = timed([*COMMAND, "index", video, "--json"], SCRUBJAY_HOME=home)
    [indexed], [entry] = json.loads(run.output), entries(home)
    stages = ", ".join(f"{name} {s:.0f}" for name, s in indexed["elapsed_s"].items())
    print(
        f"{video.name}: {entry.duration_s:.0f} s of video in {run}; "
        f"{entry.size_bytes / entry.duration_s * 3600 / 1e6:.0f} MB an hour; "
        f"{indexed['records']}; seconds until each stage ended: {stages}"
    )
    return run


def question_times(settings: scrubjay.Settings, questions: list[dict]) -> list[float]:
    """With the question cache off."""
    graph, times = scrubjay.build_graph(settings.but(cache=False)), []
    for question in questions:
        began = time.perf_counter()
        graph.invoke(question)
        times.append(time.perf_counter() - began)
    return times


@app.command()
def index(video: Path, peer: Path | None = None, keep: Path | None = None, ask: str = "") -> None:
    models = Models(scrubjay.Settings())
    models.warm_up("image_embedding")  # downloads and conversions are not timed
    models.warm_up("text_embedding")
    whisper = models.speech.folder
    with tempfile.TemporaryDirectory() as scratch:
        ours = fresh_index(video, keep or Path(scratch) / "ours")
        if ask:
            first = timed([*COMMAND, "ask", video, ask], SCRUBJAY_HOME=Path(scratch) / "first")
            print(f"A first answer in {first}: {first.output}")
        if peer:
            import rapidocr

            data = Path(scratch) / "peer"
            shutil.copytree(Path(rapidocr.__file__).with_name("models"), data / "models" / "ocr")
            theirs = timed(
                [peer / "bin" / "watch-skill", "watch", video],
                WATCHSKILL_OFFLINE="true",
                WATCHSKILL_SCENE_DESCRIPTIONS="off",
                WATCHSKILL_DATA_DIR=data,
                WATCHSKILL_WHISPER_MODEL=whisper,
                HF_HUB_OFFLINE=1,  # or its time would include waiting for a download
            )
            print(f"watch-skill: {theirs}; ratio {theirs.seconds / ours.seconds:.2f}")


@app.command()
def start(video: Path, questions: list[str], repeats: int = 3) -> None:
    def middle(arguments: list) -> float:
        return median(timed(arguments).seconds for _ in range(repeats))

    scrubjay.index_video(video)
    print(f"import scrubjay: {middle([sys.executable, '-c', 'import scrubjay']):.2f} s")
    for arguments in (["--help"], ["list"], ["export", video]):
        print(f"scrubjay {arguments[0]}: {middle([*COMMAND, *arguments]):.2f} s")
    for question in questions:
        which = (
            "import scrubjay, sys; from scrubjay.models.registry import _loaded\n"
            "scrubjay.ask(*sys.argv[1:])\n"
            "print(*(name for _, name, *_ in _loaded))"
        )
        names = timed([sys.executable, "-c", which, video, question]).output.split()
        roles = [role for role in ROLES if Models(scrubjay.Settings()).name(role) in names]
        load = (
            "import torch, scrubjay; from scrubjay.models.registry import Models\n"
            f"[getattr(Models(scrubjay.Settings()), role) for role in {roles}]"
        )
        floor, whole = (
            middle([sys.executable, "-c", load]),
            middle([*COMMAND, "ask", video, question]),
        )
        loading = f"loading {roles} alone {floor:.1f} s"
        print(f"{question} {whole:.1f} s; {loading}; ratio {whole / floor:.2f}")


@app.command()
def scale(video: Path, question: str, start_s: float = 0, length_s: float = 150) -> None:
    figures = []
    with tempfile.TemporaryDirectory() as scratch:
        for repeats in (1, 10):
            clip, home = Path(scratch) / f"x{repeats}.mkv", Path(scratch) / f"home{repeats}"
            excerpt(video, clip, start_s, length_s, repeats)
            run = fresh_index(clip, home)
            time.sleep(2)  # a file this new is hashed again for every question
            asked = [{"video": str(clip), "question": question}] * 9
            figures.append(
                (
                    run.seconds,
                    run.peak_gb,
                    median(question_times(scrubjay.Settings(home=home), asked)),
                )
            )
    for name, short, long in zip(
        ("indexing time", "memory", "question time"), *figures, strict=True
    ):
        print(f"{name}: {short:.2f} and {long:.2f}; ratio {long / short:.2f}")


@app.command()
def kinds(video: Path, start_s: float = 0) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        excerpt(video, short := scratch / "10-seconds.mkv", start_s, 10)
        excerpt(video, source := scratch / "source.mkv", start_s, 250)
        for clip in (
            short,
            encode(scratch / "1080p60.mp4", frames_of(source, 1200), (1920, 1080), 60),
            encode(scratch / "4k-hevc.mp4", frames_of(source, 240), (3840, 2160), 24, "libx265"),
            encode(scratch / "screen.mp4", scrolling_log(60, 5), (1920, 1080), 5),
            encode(scratch / "busy.mp4", frames_of(source, 480, every=12), (1280, 720), 8),
        ):
            fresh_index(clip, scratch / clip.stem)


if __name__ == "__main__":
    app()
