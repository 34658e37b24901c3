"""Makes videos and questions that need more than one best moment, from the demo's photographs.

    python evals/looks/make_suite.py runs/looks
    scrubjay eval runs/looks/suite.jsonl

The labels follow from how each video is put together. Even seeds are `tune`, and odd ones `check`.
"""

import json
import random
import sys
from collections.abc import Callable
from pathlib import Path

import av
from PIL import Image, ImageOps

DEMO = Path(__file__).parent.parent / "demo" / "demo.mp4"
SIZE = (640, 360)
RATE = 4
SEEDS = 6
MOMENTS = {"astronaut": 7, "cat": 13, "cup of coffee": 27, "starry sky": 31.5, "rocket": 34}
COLOURS = {"red": "#d62020", "blue": "#2050d6", "green": "#20a040", "yellow": "#f0d020"}
DIRECTIONS = {"To the left": (-1, 0), "To the right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
THINGS = ("astronaut", "cat", "cup of coffee")

Shots = list[tuple[float, Image.Image]]
Made = tuple[Shots, str, str, list[str], list[list[float]]]  # question, answer, wrong ones, spans


def photographs() -> dict[str, Image.Image]:
    found = {}
    for name, time_s in MOMENTS.items():
        with av.open(str(DEMO)) as file:
            image = next(f for f in file.decode(video=0) if f.time >= time_s).to_image()
        found[name] = image.crop((190, 0, 664, 480))
    return found


PHOTOS = photographs()


def scene(
    name: str, colour: str = "#777777", side: int = 330, *places: tuple[float, float]
) -> Image.Image:
    image = Image.new("RGB", SIZE, colour)
    for x, y in places or [(0.5, 0.5)]:
        corner = round(x * SIZE[0] - side / 2), round(y * SIZE[1] - side / 2)
        image.paste(ImageOps.fit(PHOTOS[name], (side, side)), corner)
    return image


def among_others(
    rng: random.Random, name: str, showings: list[Shots]
) -> tuple[Shots, list[list[float]]]:
    others = [other for other in MOMENTS if other != name]
    shots: Shots = []
    spans = []
    for showing in [*showings, []]:
        shots += [(rng.randint(4, 12), scene(other)) for other in rng.sample(others, 2)]
        start_s = sum(seconds for seconds, _ in shots)
        shots += showing
        spans += [[start_s, sum(seconds for seconds, _ in shots)]] * bool(showing)
    return shots, spans


def other_numbers(rng: random.Random, count: int) -> list[str]:
    return rng.sample([str(n) for n in range(1, 8) if n != count], 3)


def times(rng: random.Random) -> Made:
    name, count = rng.choice(THINGS), rng.randint(1, 5)
    showings = [
        [(rng.randint(1, 6), scene(name, side=rng.randint(240, 350)))] for _ in range(count)
    ]
    shots, spans = among_others(rng, name, showings)
    return (
        shots,
        f"How many times does the {name} appear?",
        str(count),
        other_numbers(rng, count),
        spans,
    )


def in_all(rng: random.Random) -> Made:
    name, counts = rng.choice(["astronaut", "cat"]), rng.choices([1, 2], k=rng.randint(2, 3))
    places = {1: [(0.5, 0.5)], 2: [(0.25, 0.5), (0.75, 0.5)]}
    shots, spans = among_others(
        rng, name, [[(4, scene(name, "#777777", 280, *places[n]))] for n in counts]
    )
    return (
        shots,
        f"How many {name}s are shown in all?",
        str(sum(counts)),
        other_numbers(rng, sum(counts)),
        spans,
    )


def last_time(rng: random.Random) -> Made:
    name, colours = rng.choice(THINGS), rng.sample(list(COLOURS), 4)
    shots, spans = among_others(rng, name, [[(4, scene(name, COLOURS[c], 280))] for c in colours])
    question = f"What colour is the border around the {name} the last time it appears?"
    return shots, question, colours[-1], colours[:-1], spans[-1:]


def motion(rng: random.Random) -> Made:
    name, (way, (dx, dy)) = rng.choice(THINGS), rng.choice(list(DIRECTIONS.items()))
    steps = [0.5 * (i / (6 * RATE - 1) - 0.5) for i in range(6 * RATE)]
    moving = [(1 / RATE, scene(name, "#777777", 170, (0.5 + dx * s, 0.5 + dy * s))) for s in steps]
    shots, spans = among_others(rng, name, [moving])
    return (
        shots,
        f"Which way does the {name} move?",
        way,
        [d for d in DIRECTIONS if d != way],
        spans,
    )


def unusual(rng: random.Random) -> Made:
    usual, odd, *absent = rng.sample(list(MOMENTS), 5)
    shots = [(5.0, scene(usual, side=rng.randint(300, 350))) for _ in range(16)]
    place = rng.randint(2, 14)
    shots.insert(place, (2, scene(odd)))
    wrong = [f"The {name}" for name in (usual, *absent[:2])]
    return (
        shots,
        "What is unusual in this video?",
        f"The {odd}",
        wrong,
        [[5 * place, 5 * place + 2]],
    )


def write(path: Path, shots: Shots) -> None:
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", RATE, {"preset": "veryfast"})
        stream.width, stream.height = SIZE
        for seconds, image in shots:
            for _ in range(round(seconds * RATE)):
                file.mux(stream.encode(av.VideoFrame.from_image(image)))
        file.mux(stream.encode())


def row(folder: Path, make: Callable[[random.Random], Made], seed: int) -> dict[str, object]:
    """Writes one video, and returns its question."""
    kind = make.__name__.replace("_", "-")
    rng = random.Random(f"{kind}{seed}")
    shots, question, right, wrong, spans = make(rng)
    options = rng.sample([right, *wrong], 4)
    write(folder / f"{kind}-{seed}.mp4", shots)
    return {
        "id": f"{kind}-{seed}",
        "kind": kind,
        "split": ("tune", "check")[seed % 2],
        "video": f"{kind}-{seed}.mp4",
        "question": question,
        "options": options,
        "answer": "ABCD"[options.index(right)],
        "spans": spans,
    }


if __name__ == "__main__":
    out = Path(sys.argv[1])
    out.mkdir(parents=True, exist_ok=True)
    makers = (times, in_all, last_time, motion, unusual)
    rows = [row(out, make, seed) for make in makers for seed in range(SEEDS)]
    (out / "suite.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
