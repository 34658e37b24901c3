"""Answers from the vision model, with frames and the evidence's text."""

import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS

import numpy as np
from PIL.Image import Image

from scrubjay.clock import format_time
from scrubjay.evidence import Evidence, to_log_odds
from scrubjay.graph.answering.case import Case, Reply
from scrubjay.graph.answering.geometry import box_odds, in_words, named_part
from scrubjay.graph.answering.presence import NOT_SHOWN, is_shown
from scrubjay.graph.answering.support import support_in
from scrubjay.models.roles import Streamer
from scrubjay.prompts import render
from scrubjay.records import Floats
from scrubjay.text import first_sentence
from scrubjay.tools.embedding import EMBEDDING

DECLINES = "NOT FOUND"
MAX_TOKENS, MAX_SMALL_TOKENS = 256, 32
ROTATIONS = 4
CONFIDENT = 0.9
EMBEDDING_SHARE = 0.6  # of the image embedding's log-odds, added to the vision model's
CLEAR_SCENE = 3.0  # a lead in log-odds that needs no vision model
WRITTEN_ODDS = 3.0
GIST_ODDS = 15.0  # for each unit of cosine between an option and the chapters
RELEVANT_WORDS = 0.55
_ASKS_WHEN = re.compile(
    r"(when|at what (time|point)) (is|was|are|were|do|does|did)\b", re.IGNORECASE
)


def with_everything(case: Case) -> Reply:
    """One prompt with all the evidence: for capable models, and as the published methods do."""
    frames = sorted(case.frames, key=lambda e: e.start_s)
    words = sorted(case.words, key=lambda e: e.start_s)
    used = sorted([*case.frames, *case.words], key=lambda e: -e.score)
    prompt = _prompt(case, frames, words, may_decline=True)
    if case.options:
        return Reply(option=int(_vote(case, prompt, rotate=case.method.debias).argmax()), used=used)
    text = _generate(case, prompt, brief=False)
    return Reply(text, used=used, found=bool(text) and DECLINES not in text.upper())


def with_few_frames(case: Case) -> Reply | None:
    """A small model does best on the one best frame. If it is unsure, it gets the next few."""
    frames = [e for e in case.frames if case.closer or not e.data.get("newest")] or case.frames
    if not frames:
        return None
    best = max(e.score for e in frames)
    frames = [e for e in frames if not e.data.get("newest") or e.score == best]
    whole = case.plan.look in ("motion", "coverage", "all")
    most = case.method.frames or case.models.profile.frames
    shown = frames[: 2 * most if whole else most if case.closer else 1]
    words = [e for e in case.words if e.score >= RELEVANT_WORDS and e.track != "objects"][:2]
    prompt_frames = sorted(shown, key=lambda e: e.start_s)
    used = [*frames, *words]
    prompt: list[str | Image]

    if not case.options:
        if (
            case.plan.goal == "fact"
            and not any(e.is_sure for e in words)
            and not is_shown(case, frames[0])
        ):
            return None
        if measured := in_words(case):
            return Reply(measured, used=used)
        if _ASKS_WHEN.match(case.asked.question):
            return Reply(f"At {case.asked.clock(frames[0].start_s)}", used=used)
        if case.plan.goal == "scene":
            prompt = [*map(case.image, prompt_frames), render("describe")]
        else:
            prompt = _prompt(case, prompt_frames, words, may_decline=False)
        return Reply(_generate(case, prompt, brief=True), used=used)

    fit = _fit(case, frames)
    lead = float(np.diff(np.sort(fit))[-1])
    if case.plan.goal == "scene" and case.plan.look == "best" and lead > CLEAR_SCENE:
        return Reply(option=int(fit.argmax()), used=used)
    prompt = _prompt(case, prompt_frames, words, may_decline=False)
    odds = _vote(case, prompt, rotate=case.closer and case.method.debias) + EMBEDDING_SHARE * fit
    odds = odds + WRITTEN_ODDS * _written(case, frames)
    if told := [chapter.text for chapter in case.chapters if chapter.text]:
        meanings = case.models.embed_text([*case.options, *told])
        gist = meanings[len(case.options) :].mean(axis=0)
        odds = odds + GIST_ODDS * meanings[: len(case.options)] @ gist / np.linalg.norm(gist)
        used = [*case.chapters, *used]
    if (from_boxes := box_odds(case)) is not None:
        odds = odds + from_boxes
    confidence = 1 / np.exp(odds - odds.max()).sum()
    absent = case.plan.when.kind == "any" and to_log_odds(best) < NOT_SHOWN
    return Reply(
        option=int(odds.argmax()), used=used, found=not absent, unsure=bool(confidence < CONFIDENT)
    )


def _prompt(
    case: Case, frames: Sequence[Evidence], words: Sequence[Evidence], *, may_decline: bool
) -> list[str | Image]:
    parts: list[str | Image] = []
    for frame in frames:
        if not case.models.is_small("vision"):
            parts.append(f"\nFrame at {format_time(frame.frame_s or 0.0)}: ")
        image = case.image(frame)
        points = not may_decline and not case.plan.objects
        parts.append((points and named_part(case.asked.question, image)) or image)
    text = render(
        "question",
        history=case.asked.history,
        question=case.asked.question,
        multiple_choice=bool(case.options),
        may_decline=may_decline,
    )
    return [*parts, render("evidence", evidence=words), text]


def _vote(case: Case, prompt: Sequence[str | Image], *, rotate: bool) -> Floats:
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


def _fit(case: Case, frames: Sequence[Evidence]) -> Floats:
    """How well the frames fit each option, by the image embedding."""
    if ranked := [e.data["options"] for e in frames if "options" in e.data]:
        return np.mean(ranked, axis=0)
    records = [case.view.record_at(EMBEDDING, e.frame_s or 0.0) for e in frames]
    vectors = [r.vector for r in records if r and r.vector is not None]
    if not vectors or case.plan.look == "motion":
        return np.zeros(len(case.options), np.float32)
    lead = "" if case.plan.goal == "scene" else f"{case.asked.question} "
    embedder = case.models.image_embedding
    texts = embedder.embed_texts([lead + option for option in case.options])
    return embedder.log_odds(np.array(vectors) @ texts.T).mean(axis=0)


def _written(case: Case, frames: Sequence[Evidence]) -> Floats:
    """Which options the frames spell out. At its resolution the small model misreads them."""
    screens = [case.view.record_at("text", frame.frame_s or 0.0) for frame in frames]
    support = support_in(" ".join(screen.text for screen in screens if screen), case.options)
    return np.where(support > 0.75, support, 0)


def _generate(case: Case, prompt: Sequence[str | Image], *, brief: bool) -> str:
    """Passes on each whole word as it comes. A brief reply stops at its first sentence."""
    model, small = case.models.vision, case.models.is_small("vision")
    max_tokens = MAX_SMALL_TOKENS if small else MAX_TOKENS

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
