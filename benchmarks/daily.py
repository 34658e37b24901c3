"""Times the features of daily use, with models loaded.

python benchmarks/daily.py search VIDEO             a library of many hours, from copies of one index
python benchmarks/daily.py each VIDEO QUESTION...   each feature, through Python, the server and the command
python benchmarks/daily.py chapters VIDEO SCENES    chapters against the known scenes
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import typer

import scrubjay
from scrubjay.api.access import Access
from scrubjay.index import catalog
from scrubjay.index.store import Store

app = typer.Typer(help=__doc__, rich_markup_mode=None)
QUERIES = ("E4021", "a kitten on a sofa", "why the flight was cancelled", "boats at sea", "budget")
NEAR_S = 1.5


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def in_new_process(arguments: list, **settings: str) -> float:
    env = os.environ | {f"SCRUBJAY_{name}": value for name, value in settings.items()}
    command = [sys.executable, "-m", "scrubjay", *arguments]
    return seconds(partial(subprocess.run, command, env=env, check=True, capture_output=True))


@app.command()
def search(video: Path, hours: float = 100) -> None:
    indexed = scrubjay.index_video(video)
    scrubjay.search("warm up", video)
    with tempfile.TemporaryDirectory() as scratch:
        home, bare = Path(scratch), Path(scratch, "bare.sqlite")
        with (
            Store(catalog.index_path(scrubjay.Settings().home, indexed.key)) as real,
            Store(bare, create=True) as copy,
        ):
            copy.copy_from(real)
            copy.script("DELETE FROM images; VACUUM")  # search does not read them
            copy.set_fact("path", "elsewhere.mp4")
        for number in range(count := round(hours * 3600 / indexed.duration_s)):
            catalog.folder(home, str(number)).mkdir(parents=True)
            shutil.copy(bare, catalog.index_path(home, str(number)))
        time.sleep(2)  # an index this new is read again for every search
        find = partial(scrubjay.search, settings=scrubjay.Settings(home=home))
        first, *later = (seconds(partial(find, query)) for query in ("first", *QUERIES))
        print(
            f"{count} videos: first search {first:.2f} s, "
            f"then median {median(later):.2f}, longest {max(later):.2f}"
        )
        for arguments in (["search", QUERIES[0]], ["list"]):
            taken_s = in_new_process(arguments, HOME=scratch)
            print(f"scrubjay {arguments[0]}, in a new process: {taken_s:.2f} s")


@app.command()
def each(video: Path, questions: list[str]) -> None:
    """The first question is also asked over MCP, by a crowd, with a follow-up, and for a clip."""
    from fastapi.testclient import TestClient
    from mcp import Client

    from scrubjay.agents.mcp import build_server
    from scrubjay.server.app import build_app

    settings, video = scrubjay.Settings(cache=False), video.resolve()
    access, key = Access([video.parent], settings, urls=False), scrubjay.index_video(video).key
    web = TestClient(build_app(access, "t"), headers={"Authorization": "Bearer t"})
    first = {"video": str(video), "question": questions[0]}

    def get(path: str, **parameters: object) -> None:
        web.get(f"/api/{path}", params=parameters).raise_for_status()

    def post(question: str) -> None:
        web.post("/api/ask", json=first | {"question": question}).raise_for_status()

    ask = partial(scrubjay.ask, video, settings=settings)
    features = {q: (partial(ask, q), partial(post, q), ["ask", video, q]) for q in questions}
    features["search"] = (
        partial(scrubjay.search, questions[0], video),
        partial(get, "search", query=questions[0]),
        ["search", questions[0], video],
    )
    features["summarize"] = (
        partial(scrubjay.summarize, video, settings=settings),
        partial(get, f"videos/{key}/summary"),
        ["summarize", video],
    )
    for name, (in_python, over_http, arguments) in features.items():
        print(
            f"{name}: at first {seconds(in_python):.2f} s; then Python {seconds(in_python):.2f}, "
            f"HTTP {seconds(over_http):.2f}, command {in_new_process(arguments, CACHE='false'):.2f}"
        )

    async def over_mcp() -> None:
        async with Client(build_server(access)) as client:
            await client.call_tool("ask", first)

    def crowd() -> None:
        with ThreadPoolExecutor(20) as pool:
            list(pool.map(post, [questions[0]] * 20))

    talk = scrubjay.Conversation(video, settings=settings)
    with tempfile.TemporaryDirectory() as scratch:
        others = {
            "20 at once over HTTP": crowd,
            "over MCP": lambda: asyncio.run(over_mcp()),
            "with a follow-up": lambda: (talk.ask(questions[0]), talk.ask("What was said next?")),
            "clip": partial(scrubjay.clip, ask(questions[0]), Path(scratch, "clip.mp4")),
            "a frame over HTTP": partial(get, f"videos/{key}/frame", at=20),
        }
        for name, action in others.items():
            print(f"{name}: {min(seconds(action) for _ in range(2)):.2f} s")


@app.command()
def chapters(video: Path, scenes: Path, long_s: float = 20) -> None:
    every = [json.loads(line) for line in scenes.read_text().splitlines()]
    starts_s = np.array([chapter.start_s for chapter in scrubjay.summarize(video).chapters])
    longest = max(every, key=lambda scene: scene["end"] - scene["start"])
    inside = (starts_s > longest["start"] + NEAR_S) & (starts_s < longest["end"] - NEAR_S)
    splices_s = np.array([scene["start"] for scene in every])
    at_splice = np.abs(starts_s[:, None] - splices_s).min(axis=1) <= NEAR_S
    begun = [
        np.abs(starts_s - s["start"]).min() <= NEAR_S
        for s in every
        if s["end"] - s["start"] >= long_s
    ]
    print(
        f"{len(starts_s)} chapters for {len(every)} scenes; {inside.sum()} inside the longest scene"
    )
    print(f"of the others, {at_splice[~inside].sum()} of {(~inside).sum()} begin at a splice")
    print(f"{sum(begun)} of the {len(begun)} scenes of {long_s:.0f} s or more begin a chapter")


if __name__ == "__main__":
    app()
