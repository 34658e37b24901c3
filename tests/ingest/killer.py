"""Indexes a video in child processes, killing each at a random point after it has made progress.

Prints the watermarks that each kill left. Forking saves importing torch twenty times.
"""

import json
import os
import random
import signal
import sys
import time
from pathlib import Path

from transformers import AutoModel, AutoTokenizer, BertModel, SiglipModel  # noqa: F401

import scrubjay
import scrubjay.models.engines.embedders
import scrubjay.models.engines.rapid_ocr
import scrubjay.models.engines.whisper
from scrubjay.index import catalog
from scrubjay.index.store import Store


def marks(path):
    with Store(path, create=True) as store:
        return {name: [track.until_s, track.complete] for name, track in store.tracks().items()}


def main(video, kills):
    rng, home = random.Random(0), scrubjay.Settings().home
    path = catalog.index_path(home, catalog.file_key(home, video))
    for kill in range(kills):
        before = marks(path)
        waits_for = (
            "speech" if kill == kills - 1 else rng.choice(["frames", "text", "embedding", "start"])
        )
        if (child := os.fork()) == 0:
            try:
                scrubjay.index_video(video)
            finally:
                os._exit(0)
        start = before.get(waits_for, [0, False])
        deadline = time.monotonic() + 60
        while waits_for != "start" and not start[1] and time.monotonic() < deadline:
            if marks(path).get(waits_for, start) != start:
                break
            time.sleep(0.05)
        time.sleep(rng.uniform(0, 0.3))
        os.kill(child, signal.SIGKILL)
        killed = os.waitpid(child, 0)[1] == signal.SIGKILL
        print(json.dumps({"killed": killed, "marks": marks(path)}), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
