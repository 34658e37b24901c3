"""Measures live video. SCENES is JSON lines with each scene's `start`, `end` and `label`.

python benchmarks/live.py replay VIDEO SCENES     latency, "now" questions and alerts, in real time
python benchmarks/live.py alerts VIDEO SCENES     the same alerts over the whole index
python benchmarks/live.py events VIDEO SCENES     event boundaries against the splices
python benchmarks/live.py captions VIDEO SCENES   reused captions beside fresh ones
python benchmarks/live.py memory                  hours of frames, pushed at full speed
"""

import json
import random
import tempfile
import threading
import time
from pathlib import Path
from statistics import median

import numpy as np
import typer
from clips import excerpt
from PIL import Image, ImageDraw, ImageFont

import scrubjay
from scrubjay.algorithms.divergence import divergence
from scrubjay.index import catalog
from scrubjay.index.cache import Cache
from scrubjay.index.store import Store
from scrubjay.index.view import View
from scrubjay.models.registry import Models
from scrubjay.tools.alerts import alert_tools
from scrubjay.tools.captioner import MAX_TOKENS, caption_prompt

app = typer.Typer(help=__doc__, rich_markup_mode=None)
SPLICE_S = 1.5
ALERT_S = 3.0


def read_scenes(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def drawn(scenes: list[dict], start_s: float, end_s: float) -> list[dict]:
    """Ten labelled scenes that start in a stretch, by a fixed draw."""
    inside = [s for s in scenes if s["label"] and start_s <= s["start"] < end_s - ALERT_S]
    return random.Random(0).sample(inside, min(10, len(inside)))


def score_alerts(watched: list[dict], fired: list[tuple[str, float, float]]) -> None:
    """`fired` holds each alert's condition, the time of its frame, and when it was delivered."""
    prompt = false = repeated = 0
    for scene in watched:
        own = [(t, d) for condition, t, d in fired if condition == scene["label"]]
        inside = [d for t, d in own if scene["start"] - 0.5 <= t < scene["end"]]
        prompt += bool(inside) and inside[0] - scene["start"] <= ALERT_S
        false += len(own) - len(inside)
        repeated += max(0, len(inside) - 1)
        print(f"  {scene['label']}: {[round(d - scene['start'], 1) for _, d in own]}")
    print(
        f"alerts: {prompt} of {len(watched)} within {ALERT_S} s, {false} false, {repeated} repeated"
    )


@app.command()
def replay(
    video: Path, scenes: Path, start_s: float = 0, length_s: float = 1e6, ask_every_s: float = 15
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        clip, settings = Path(scratch) / "clip.mkv", scrubjay.Settings(home=scratch)
        shift_s = excerpt(video, clip, start_s, length_s)
        every = read_scenes(scenes)
        watched, labels = (
            drawn(every, shift_s, shift_s + length_s),
            [s["label"] for s in every if s["label"]],
        )
        fired, polls, asked = [], [], {"with options": [], "open": []}
        session = scrubjay.watch(
            clip,
            settings=settings,
            alerts=[scene["label"] for scene in watched],
            on_alert=lambda alert: fired.append((alert.condition, alert.time_s, time.monotonic())),
        )

        def keep_asking() -> None:
            for turn in range(10**6):
                if session.wait(ask_every_s):
                    return
                kind, began = list(asked)[turn % 2], time.monotonic()
                session.ask(
                    "What is happening right now?",
                    labels[turn % 9 :][:4] if turn % 2 == 0 else None,
                )
                asked[kind].append(time.monotonic() - began)

        (asker := threading.Thread(target=keep_asking)).start()
        while not session.wait(0.05):
            polls.append((time.monotonic(), session.status))
        asker.join()
        zero = min(wall - status.newest_s for wall, status in polls if status.newest_s)
        for track, searchable_by, edge in (
            ("frames", "embedding", "start_s"),
            ("speech", "speech", "end_s"),
        ):
            delays = [
                next(
                    (w for w, s in polls if s.indexed_s.get(searchable_by, 0) > r.start_s),
                    polls[-1][0],
                )
                - zero
                - getattr(r, edge)
                for r in scrubjay.export(session.name, track, settings=settings)
            ]
            print(
                f"{track}: 95th percentile {np.percentile(delays, 95):.1f} s, "
                f"median {median(delays):.1f} s of {len(delays)}"
            )
        for kind, times in asked.items():
            print(
                f"now, {kind}: median {median(times):.1f} s, longest {max(times):.1f} s of {len(times)}"
            )
        captions = scrubjay.export(session.name, "caption", settings=settings)
        print(f"{len(captions)} captions; seconds skipped: {session.status.skipped_s}")
        score_alerts(watched, [(c, t + shift_s, wall - zero + shift_s) for c, t, wall in fired])


@app.command()
def alerts(video: Path, scenes: Path, start_s: float = 0, length_s: float = 1e6) -> None:
    watched, seen = drawn(read_scenes(scenes), start_s, start_s + length_s), []
    tools = alert_tools([scene["label"] for scene in watched], seen.append, from_s=0)
    key = scrubjay.index_video(video, tools=tools).key
    with Store(catalog.index_path(scrubjay.Settings().home, key)) as store:
        for tool in tools:
            store.drop_track(tool.track)
    score_alerts(watched, sorted((s.condition, s.time_s, s.time_s) for s in seen))


@app.command()
def events(video: Path, scenes: Path) -> None:
    every, found = read_scenes(scenes), scrubjay.export(video, "events")
    cuts = np.array([event.start_s for event in found if event.data["opened"] == "boundary"])
    hits = [np.abs(cuts - scene["start"]).min() <= SPLICE_S for scene in every[1:]]
    print(f"splices found: {sum(hits)} of {len(hits)}")
    for name, own in (
        ("labelled clips", [s for s in every if s["label"]]),
        ("still slides", [s for s in every if s.get("slide")]),
    ):
        inside = sum(
            s["start"] + SPLICE_S < e.start_s < s["end"] - SPLICE_S for s in own for e in found
        )
        minutes = sum(scene["end"] - scene["start"] for scene in own) / 60
        print(f"inside {name}: {inside} boundaries of any kind in {minutes:.1f} minutes")


@app.command()
def captions(video: Path, scenes: Path, most: int = 4) -> None:
    """On the events that continue a scene, at most `most` of each scene's."""
    settings, every = scrubjay.Settings(), read_scenes(scenes)
    models, found = Models(settings), scrubjay.export(video, "events")
    path = catalog.index_path(settings.home, scrubjay.index_video(video).key)
    models.warm_up("vision")
    made = {"reusing": [], "afresh": []}
    with Store(path) as store:
        view = View(store, found[-1].end_s, models.embed_text, Cache(path.parent, enabled=False))

        def caption(event, draft):
            prompt = caption_prompt(view.frame, event.span, 1)
            models.forget()
            return models.vision.revise(prompt, draft, divergence, MAX_TOKENS, lambda: True)

        for scene in every:
            own = [
                i
                for i, e in enumerate(found)
                if e.data["opened"] == "longest" and scene["start"] < e.start_s < scene["end"] - 3
            ]
            for i in own[:most]:
                if i - 1 not in own:
                    previous = caption(found[i - 1], [])
                previous = caption(found[i], previous.tokens)
                made["reusing"].append((scene["label"], previous))
                made["afresh"].append((scene["label"], caption(found[i], [])))
    labels = [scene["label"] for scene in every if scene["label"]]
    per_token = {}
    for way, pairs in made.items():
        tokens = sum(len(c.tokens) for _, c in pairs)
        per_token[way] = sum(c.generate_s for _, c in pairs) / tokens
        known = [(label, c.text) for label, c in pairs if label]
        nearest = (
            models.embed_text([text for _, text in known]) @ models.embed_text(labels).T
        ).argmax(1)
        print(
            f"{way}: {len(pairs)} captions, {tokens} tokens, {1000 * per_token[way]:.1f} ms a token, "
            f"{sum(c.reused for _, c in pairs) / tokens:.0%} reused, encoder "
            f"{median(c.encode_s for _, c in pairs):.2f} s; nearest label right for "
            f"{sum(labels[i] == label for i, (label, _) in zip(nearest, known, strict=True))} of {len(known)}"
        )
    print(
        f"generation time at equal length: {1 - per_token['reusing'] / per_token['afresh']:.0%} less"
    )


@app.command()
def memory(hours: float = 4, change_every_s: float = 30) -> None:
    """A frame a second, with a new picture and new text at each change. Linux only."""
    rng, font = np.random.default_rng(0), ImageFont.load_default(36)
    with tempfile.TemporaryDirectory() as scratch:
        settings = scrubjay.Settings(home=scratch, without=["captioner"])
        with scrubjay.watch(realtime=False, settings=settings) as session:
            for second in range(int(hours * 3600) + 1):
                if second % change_every_s == 0:
                    image = Image.fromarray(rng.integers(0, 255, (3, 5, 3), np.uint8)).resize(
                        (480, 270)
                    )
                    ImageDraw.Draw(image).text((30, 110), f"Delivery {second}", "white", font)
                session.push(image, second)
                session.push_sound(np.zeros(16_000, np.float32), second)
                if second and second % 1800 == 0:
                    while (
                        min(session.status.indexed_s[t] for t in ("embedding", "text")) < second - 5
                    ):
                        time.sleep(0.2)
                    pages = int(Path("/proc/self/statm").read_text().split()[1])
                    print(
                        f"{second / 3600:.1f} h: {pages * 4096 / 1e6:.0f} MB resident", flush=True
                    )


if __name__ == "__main__":
    app()
