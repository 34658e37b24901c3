"""Answers from the vision model, with frames and the evidence's text."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL.Image import Image

from scrubjay.evidence import Evidence
from scrubjay.language.nouns import things_named
from scrubjay.language.restating import without_context
from scrubjay.library.mentions import has_its_figures
from scrubjay.models.roles import Prompt, Weigher
from scrubjay.prompts import render
from scrubjay.records import Floats
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.prompting import frames_prompt, vote, written
from scrubjay.strategies.small.geometry import box_odds, in_words, named_part
from scrubjay.strategies.small.glancing import short_answer
from scrubjay.strategies.small.happening import CLOSEST, is_so
from scrubjay.strategies.small.presence import NOT_SHOWN, is_shown
from scrubjay.strategies.small.support import support_in
from scrubjay.text import first_sentence, terms
from scrubjay.tooling.english import in_english
from scrubjay.tools.embedding import EMBEDDING

CONFIDENT = 0.9
EMBEDDING_SHARE = 1.8  # of the image embedding's log-odds, added to the vision model's
CLEAR_SCENE = 1.0  # a lead in log-odds that needs no vision model
WRITTEN_ODDS = 3.0
GIST_ODDS = 15.0  # for each unit of likeness between an option and the chapters
RELEVANT_WORDS = 0.55
GUESS, TELLING_TOKENS = 0.15, 5  # a reply is a guess if one of its first tokens is less likely


def with_few_frames(case: Case) -> Reply | None:
    """A small model does best on the one best frame. If it is unsure, it gets the next few."""
    frames = [e for e in case.frames if case.is_last_look or not e.is_newest] or case.frames
    if not frames:
        return None
    best = max(e.score for e in frames)
    frames = [e for e in frames if not e.is_newest or e.score == best]
    whole = case.plan.look in ("motion", "coverage", "all")
    most = case.method.frames or case.models.profile.frames
    shown = frames[: 2 * most if whole else most if case.is_last_look else 1]
    words = [e for e in case.words if e.score >= RELEVANT_WORDS and e.track != "objects"][:2]
    prompt_frames = sorted(shown, key=lambda e: e.start_s)
    used = [*frames, *words]
    if not case.options:
        return _open(case, frames, prompt_frames, words)

    fit = _fit(case, frames)
    lead = float(np.diff(np.sort(fit))[-1])
    if case.plan.goal == "scene" and case.plan.look == "best" and lead > CLEAR_SCENE:
        return Reply(option=int(fit.argmax()), used=used)
    prompt = _prompt(case, prompt_frames, words)
    odds = (
        vote(case, prompt, rotate=case.is_last_look and case.method.debias) + EMBEDDING_SHARE * fit
    )
    odds = odds + WRITTEN_ODDS * _spelled_out(case, frames)
    if told := [chapter.text for chapter in case.chapters if chapter.text]:
        meanings = case.models.embed_text([*case.options, *told])
        gist = meanings[len(case.options) :].mean(axis=0)
        cosines = meanings[: len(case.options)] @ gist / np.linalg.norm(gist)
        odds = odds + GIST_ODDS * case.models.scale("text_likeness").apply(cosines)
        used = [*case.chapters, *used]
    if (from_boxes := box_odds(case)) is not None:
        odds = odds + from_boxes
    confidence = 1 / np.exp(odds - odds.max()).sum()
    absent = case.plan.when.kind == "any" and best < NOT_SHOWN
    return Reply(
        option=int(odds.argmax()), used=used, found=not absent, unsure=bool(confidence < CONFIDENT)
    )


def _open(
    case: Case, frames: list[Evidence], shown: list[Evidence], words: list[Evidence]
) -> Reply | None:
    if (english := in_english(typed := case.asked.question, case.models)) is None:
        return None  # the small model knows English alone, and would answer at random
    case, used = _asking(case, without_context(english)), [*frames, *words]
    is_told = any(e.is_sure for e in words)
    if case.plan.goal == "fact" and not is_told and not is_shown(case, frames):
        return None
    if case.plan.operation == "yes_no" and not _offers_a_choice(case, frames):
        return is_so(case, frames)
    if case.asks_when:
        return Reply(f"At {case.asked.clock(frames[0].start_s)}", used=used)
    is_placed = terms(english)[:1] == ["where"] and not things_named(english)
    if case.plan.goal == "scene" or is_placed:  # the main subject's place is the scene
        prompt: Prompt = [*map(case.image, shown), render("describe")]
        return Reply(written(case, prompt, brief=True), used=used)
    if measured := not case.plan.parts and in_words(case):
        return Reply(measured, used=used)
    parts = (english == typed and case.plan.parts) or [case.asked.question]
    texts = [
        (not words and short_answer(case, frames, part))
        or _unless_a_guess(_asking(case, part), shown, words)
        for part in parts
    ]
    if not any(texts):
        return Reply(found=False, status="unsure", used=frames[:CLOSEST])
    lines = (text or f"I am not sure: {part}" for text, part in zip(texts, parts, strict=True))
    return Reply("\n".join(dict.fromkeys(lines)), used=used)


def _offers_a_choice(case: Case, frames: Sequence[Evidence]) -> bool:
    """As "is it a stream or a pond?" does, and "is there a gate or a door?" does not."""
    question = case.asked.question
    return "or" in terms(question) and short_answer(case, frames, question) not in ("Yes", "No")


def _unless_a_guess(case: Case, shown: Sequence[Evidence], words: Sequence[Evidence]) -> str:
    """A small model answers whether or not it can see, but then with words that it finds unlikely.

    It is as sure of a figure that it has made up as of one that it reads, so OCR must agree.
    """
    model, card = case.models.vision, case.models.card("vision")
    prompt = _prompt(case, shown, words)
    if not isinstance(model, Weigher):
        return first_sentence(model.generate(prompt, card.reply_tokens))
    text, chances = model.weigh(prompt, card.reply_tokens)
    text, is_checked = first_sentence(text), not card.capable and "text" in case.index.tracks
    known = " ".join([_on_screen(case, shown), *(item.text for item in words)])
    is_made_up = is_checked and not has_its_figures(known, text)
    return text if min(chances[:TELLING_TOKENS], default=0) > GUESS and not is_made_up else ""


def _asking(case: Case, question: str) -> Case:
    return replace(case, asked=case.asked.model_copy(update={"question": question}))


def _prompt(case: Case, frames: Sequence[Evidence], words: Sequence[Evidence]) -> list[str | Image]:
    def crop(image: Image) -> Image:
        return (not case.plan.objects and named_part(case.asked.question, image)) or image

    return frames_prompt(case, frames, words, may_decline=False, crop=crop)


def _fit(case: Case, frames: Sequence[Evidence]) -> Floats:
    """How well the frames fit each option, by the image embedding."""
    if ranked := [e.option_odds for e in frames if e.option_odds]:
        return np.mean(ranked, axis=0)
    records = [case.view.record_at(EMBEDDING, e.frame_s or 0.0) for e in frames]
    vectors = [r.vector for r in records if r and r.vector is not None]
    if not vectors or case.plan.look == "motion":
        return np.zeros(len(case.options), np.float32)
    lead = "" if case.plan.goal == "scene" else f"{case.asked.question} "
    texts = case.models.image_embedding.embed_texts([lead + option for option in case.options])
    return case.models.match_odds(np.array(vectors) @ texts.T).mean(axis=0)


def _spelled_out(case: Case, frames: Sequence[Evidence]) -> Floats:
    """Which options the frames spell out. At its resolution the small model misreads them."""
    support = support_in(_on_screen(case, frames), case.options)
    return np.where(support > 0.75, support, 0)


def _on_screen(case: Case, frames: Sequence[Evidence]) -> str:
    screens = [case.view.record_at("text", frame.frame_s or 0.0) for frame in frames]
    return " ".join(screen.text for screen in screens if screen)
