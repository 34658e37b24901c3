"""Two videos agree up to a time and differ after it. No tool may tell them apart at that time."""

import random

import numpy as np
import pytest

import scrubjay
from scrubjay import Evidence, Record, Settings, Tool
from tests.footage import photo, sign, soundtrack, write
from tests.scripted import Scripted

RATE = 4
QUESTIONS = [
    "Which room is the meeting in?",
    "How many cups were on the table?",
    "What was shown before this?",
    "What is the cat doing?",
]
WORDS = ["the", "meeting", "moves", "to", "room", "cups", "table", "upstairs", "today"]


class Hindsight(Tool):
    """Dates each record at the start, though it is made later."""

    name = "hindsight"

    def observe(self, feed):
        for frame in feed.frames():
            yield Record(0, 1, f"Brightness {np.mean(frame.image):.0f}")

    def gather(self, inquiry):
        yield from map(Evidence.of, inquiry.view.records(self.track))
        yield Evidence(
            start_s=0, end_s=1e6, text=f"Ends at {np.mean(inquiry.view.frame(1e6).image):.0f}"
        )


class Parrot(Tool):
    """Repeats each whole sentence, dated at its start."""

    name, reads = "parrot", "speech"

    def observe(self, feed):
        yield from (Record(r.start_s, r.start_s, r.text) for r in feed.records())

    def gather(self, inquiry):
        return map(Evidence.of, inquiry.view.records(self.track))


class Describer:
    """A caption that depends on the frames, and costs nothing."""

    def generate(self, prompt, max_tokens):
        return (
            f"The cat is in room {sum(int(np.mean(p)) for p in prompt if not isinstance(p, str))}."
        )

    def choose(self, prompt, endings, labels):
        return np.full((len(endings), len(labels)), 1 / len(labels))


def programme(rng, length_s):
    frames = []
    while len(frames) < length_s * RATE:
        shown = [
            photo("cat"),
            photo("coffee"),
            photo("rocket"),
            sign(f"Meeting in room {rng.randrange(99)}"),
        ]
        frames += [rng.choice(shown)] * rng.randrange(3, 10)
    return frames[: length_s * RATE]


def footage(folder, frames, words):
    folder.mkdir()
    cues = (
        f"00:{2 * i:02}.000 --> 00:{2 * i + 2:02}.000\n{' '.join(words[4 * i : 4 * i + 4])}\n\n"
        for i in range(8)
    )
    (folder / "v.vtt").write_text("WEBVTT\n\n" + "".join(cues))
    lossless = {"qp": "0", "g": "1"}
    return write(
        folder / "v.mp4", [(1 / RATE, f) for f in frames], rate=RATE, video_options=lossless
    )


def evidence_by_tool(graph, video, question, at):
    updates = graph.stream({"video": str(video), "question": question, "at": at})
    found = [
        update.get("found")
        for step in updates
        for name, update in step.items()
        if name != "ensure_index"
    ]
    return {
        tool: [item.model_copy(update={"score": round(item.score, 2)}) for item in items]
        for by_tool in filter(None, found)
        for tool, items in by_tool.items()
    }


def shown_to_a_leader(video, at, rng):
    """All that a model sees whose every step reaches for what comes later."""

    def late():
        return {"start": at - rng.uniform(0.2, 3), "end": at + rng.uniform(0.2, 5)}

    steps = [
        ("look", late() | {"rate": rng.choice([2, 8]), "crop": [0, 0, 0.8, 0.8]}),
        ("look", {"start": at + 1}),
        ("read", late()),
        ("read", late() | {"track": "text"}),
        ("search", {"query": "the meeting room"}),
        ("sightings", late()),
        ("detect", {"objects": ["cat"], "at": at + 1}),
        ("hindsight", late() | {"request": "all"}),
    ]
    model = Scripted(*steps, "NOT FOUND")
    answer = scrubjay.ask(video, QUESTIONS[0], at=at, model=model, tools=[Hindsight, Parrot])
    assert sum(step.result.startswith("Found") for step in answer.steps) >= 5
    return [[p if isinstance(p, str) else p.tobytes() for p in prompt] for prompt in model.prompts]


@pytest.mark.parametrize("seed", range(2))
def test_what_comes_after_a_time_leaves_the_evidence_at_it_unchanged(tmp_path, seed):
    rng = random.Random(seed)
    at = rng.randrange(8, 12) + 0.1
    past = [*[photo("coffee")] * 8, *[sign("Meeting in room 5")] * 8, *programme(rng, 12)][
        : int(at * RATE) + 1
    ]
    said = rng.choices(WORDS, k=32)
    settings = Settings(captions=True, vision_model=Describer(), strategy="small")
    graph, seen = scrubjay.build_graph(settings, [Hindsight, Parrot]), []
    led = []
    for version in "ab":
        frames = [*past, *programme(rng, 16)][: 16 * RATE]
        # A subtitle's words are timed by their lengths, so the cue that spans `at` keeps those.
        fixed = 4 * (int(at) // 2 + 1)
        words = [
            *said[: fixed - 1],
            "".join(rng.choices("xyz", k=len(said[fixed - 1]))),
            *rng.choices(WORDS, k=32),
        ]
        video = footage(tmp_path / version, frames, words)
        for question in QUESTIONS[1:2]:  # what a later question caches must not leak back
            graph.invoke({"video": str(video), "question": question})
        seen.append([evidence_by_tool(graph, video, question, at) for question in QUESTIONS])
        led.append(shown_to_a_leader(video, at, random.Random(seed)))
    assert seen[0] == seen[1]
    assert led[0] == led[1]
    spoke = {tool for by_tool in seen[0] for tool, items in by_tool.items() if items}
    assert spoke == {"asr", "ocr", "captioner", "ranker", "windows", "detect", "hindsight"}


def test_a_spoken_sentence_is_known_only_as_far_as_it_has_been_said(graph, tmp_path):
    audio = str(write(tmp_path / "a.m4a", sound=soundtrack(6, (0, "gallery"))))
    early, late = (
        graph.invoke({"video": audio, "question": "Where does the gallery open?", "at": at})
        for at in (1.5, 5)
    )
    assert [item.text for item in early["evidence"]] in (
        ["Our new gallery"],
        ["Our new gallery opens"],
    )
    assert (early["answer"].found, late["answer"].text) == (False, "Copenhagen")
