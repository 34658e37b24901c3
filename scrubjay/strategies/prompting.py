"""Putting frames and the evidence's text to the vision model."""

import re
from collections.abc import Callable, Sequence
from string import ascii_uppercase as LETTERS

import numpy as np
from PIL.Image import Image

from scrubjay.clock import format_time
from scrubjay.evidence import Evidence
from scrubjay.models.roles import Streamer
from scrubjay.prompts import render
from scrubjay.records import Floats
from scrubjay.strategies.case import Case, Reply
from scrubjay.text import first_sentence

DECLINES = "NOT FOUND"
ROTATIONS = 4


def with_everything(case: Case) -> Reply:
    """One prompt with all the evidence: as the published methods do."""
    frames = sorted(case.frames, key=lambda e: e.start_s)
    words = sorted(case.words, key=lambda e: e.start_s)
    used = sorted([*case.frames, *case.words], key=lambda e: -e.score)
    prompt = frames_prompt(case, frames, words, may_decline=True)
    if case.options:
        return Reply(option=int(vote(case, prompt, rotate=case.method.debias).argmax()), used=used)
    text = written(case, prompt, brief=False)
    return Reply(text, used=used, found=bool(text) and DECLINES not in text.upper())


def frames_prompt(
    case: Case,
    frames: Sequence[Evidence],
    words: Sequence[Evidence],
    *,
    may_decline: bool,
    crop: Callable[[Image], Image] = lambda image: image,
) -> list[str | Image]:
    parts: list[str | Image] = []
    for frame in frames:
        if case.models.card("vision").capable:
            parts.append(f"\nFrame at {format_time(frame.frame_s or 0.0)}: ")
        parts.append(crop(case.image(frame)))
    text = render(
        "question",
        history=case.asked.history,
        question=case.asked.question,
        multiple_choice=bool(case.options),
        may_decline=may_decline,
    )
    return [*parts, render("evidence", evidence=words), text]


def vote(case: Case, prompt: Sequence[str | Image], *, rotate: bool) -> Floats:
    """Each option's log-probability. Rotating the options cancels a liking for one letter."""
    count = len(case.options)
    letters = LETTERS[:count]
    shifts = sorted({i * count // ROTATIONS for i in range(ROTATIONS)}) if rotate else [0]
    endings = [
        render("choices", choices=zip(letters, case.options[s:] + case.options[:s], strict=True))
        for s in shifts
    ]
    chances = case.models.vision.choose(prompt, endings, letters)
    return np.mean(
        [np.roll(np.log(row + 1e-6), s) for row, s in zip(chances, shifts, strict=True)], 0
    )


def written(case: Case, prompt: Sequence[str | Image], *, brief: bool) -> str:
    """Passes on each whole word as it comes. A brief reply stops at its first sentence."""
    model, max_tokens = case.models.vision, case.models.card("vision").reply_tokens

    def hear(so_far: str) -> bool:
        if brief and re.search(r"[.!?]\s", so_far):
            return False
        words = so_far.removeprefix("Answer:").rpartition(" ")[0].strip().rstrip(".")
        if not DECLINES.startswith(words.upper()[: len(DECLINES)]):
            case.say(words)
        return True

    if isinstance(model, Streamer):
        text = model.stream(prompt, max_tokens, hear)
    else:
        text = model.generate(prompt, max_tokens)
    return first_sentence(text) if brief else text
