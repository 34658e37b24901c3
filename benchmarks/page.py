"""Times the web page on a large library and a long transcript. It needs Chromium on PATH.

python benchmarks/page.py [--videos 1000] [--hours 10]
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np
import typer
from clips import encode
from PIL import Image
from playwright.sync_api import sync_playwright

import scrubjay
from scrubjay import Record
from scrubjay.index import catalog
from scrubjay.index.store import Store


def library(folder: Path, home: Path, count: int, hours: float) -> str:
    """Copies of one short video's index. The last is given a long transcript, and its key returned."""
    first = encode(
        folder / "0.mp4",
        [av.VideoFrame.from_image(Image.new("RGB", (64, 48), "teal"))] * 8,
        (64, 48),
        4,
    )
    settings = scrubjay.Settings(home=home, without=["ocr", "embedding"])
    source = catalog.folder(home, scrubjay.index_video(first, settings=settings).key)
    copies = [folder / f"part {number % 20}" / f"{number}.mp4" for number in range(1, count)]
    for number, copy in enumerate(copies):
        copy.parent.mkdir(exist_ok=True)
        copy.write_bytes(first.read_bytes() + bytes(number + 1))
    time.sleep(2)  # a file this new is hashed again each time
    for copy in copies:
        shutil.copytree(source, catalog.folder(home, key := catalog.file_key(home, copy)))
        with Store(catalog.index_path(home, key)) as store:
            store.set_fact("path", str(copy))
    length_s, words = 3600 * hours, "This is sentence {} of a long day of talks."
    lines = [Record(t, t + 3, words.format(t), known_s=t) for t in range(0, int(length_s), 4)]
    with Store(catalog.index_path(home, key)) as store:
        blank = lambda texts: np.ones((len(texts), 384), np.float32)  # noqa: E731
        store.append("speech", lines, blank, until_s=length_s, complete=True)
        store.set_fact("duration_s", length_s)
    time.sleep(2)
    return key


def main(videos: int = 1000, hours: float = 10) -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        (folder := Path(scratch, "videos")).mkdir()
        key = library(folder, home := Path(scratch, "home"), videos, hours)
        serve = [sys.executable, "-m", "scrubjay", "serve", folder, "--port", "0"]
        env = os.environ | {"SCRUBJAY_HOME": str(home)}
        server = subprocess.Popen(serve, stderr=subprocess.PIPE, text=True, env=env)
        try:
            link = server.stderr.readline().split()[-1]
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            time.sleep(15)  # while it loads its models
            for name, rest, ready in 2 * [
                (f"{videos} videos", "", "#moments .card"),
                (f"A transcript of {hours:g} hours", f"&video={key}", "#lines .row"),
            ]:
                page, began = browser.new_page(), time.perf_counter()
                page.goto(link + rest, wait_until="commit")
                page.wait_for_function(f"() => document.querySelector('{ready}')")
                page.evaluate(
                    "new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))"
                )
                print(f"{name}: drawn in {time.perf_counter() - began:.2f} s")
                page.close()
                time.sleep(3)
        finally:
            server.terminate()


if __name__ == "__main__":
    typer.run(main)
