"""Lists of whole sentences, such as decisions. Examples shortlist, and the text model checks."""

from string import ascii_uppercase as LETTERS
from typing import NamedTuple

import numpy as np

from scrubjay.models.registry import Models
from scrubjay.prompts import render
from scrubjay.strategies.small.lists.candidates import key_of
from scrubjay.strategies.small.lists.lines import Item, Lines, Listed
from scrubjay.tools.chapters.keyphrases import subject_words
from scrubjay.tools.chapters.sentences import with_speakers, word_count

SAME_KIND = 0.72  # the likeness of two names for one kind
CHECKED, MAX_ITEMS = 40, 12
SURE = 0.8  # the text model's probability
AS_AN_EXAMPLE = 0.8  # the likeness, with its wording, at which a sentence needs no check
REPEATS = 0.8  # the likeness of two sentences that say the same
LEAST_SUBJECT_WORDS, MAX_WORDS = 2, 60
WORDING = 0.25  # added to the likeness of a sentence that has the kind's wording
OTHER_ACTS = ("asks something", "gives an opinion", "describes something", "moves the talk along")


class Kind(NamedTuple):
    names: tuple[str, ...]
    acts: tuple[str, ...]  # what the speaker of such a sentence does
    wording: str  # phrases that such sentences often have, between commas
    examples: tuple[str, ...]


# All model-written.
KINDS = (
    Kind(
        ("decisions", "decisions made", "agreements", "conclusions", "things that were decided"),
        ("announces a decision",),
        "decide, decision, agreed, settled, approved, go for, go with, stick with, let s, "
        "we ll use, we ll have, we ll keep, we will use, we drop, we re going to have",
        (
            "We have decided to go with the second option.",
            "So we agreed that it stays as it is.",
            "Let's go for the cheaper one, then.",
            "We're going to drop that feature and keep the other.",
            "That's settled, we will use the new supplier.",
            "The decision is to postpone it until spring.",
            "We'll stick with the original design.",
            "The motion is approved.",
        ),
    ),
    Kind(
        ("action items", "tasks", "to-dos", "next steps", "follow-ups", "assignments", "homework"),
        ("promises to do some work", "tells someone what to work on"),
        "i ll, i will, you ll, you will, you re going to, next meeting, next week, tomorrow, send, action",
        (
            "I'll send you the figures by Friday.",
            "Maria will write the report before the next meeting.",
            "Can you look into that and get back to us next week?",
            "You're going to work on the design.",
            "You'll be looking at the marketing plan.",
            "I will talk to the supplier tomorrow.",
            "We need to book the room, and I'll take care of it.",
            "Your task for next time is to prepare the slides.",
        ),
    ),
    Kind(
        ("open questions", "unresolved issues", "unanswered questions", "open issues"),
        ("says that something is not yet known",),
        "don t know, not sure, whether, question, find out, unclear, not clear, open",
        (
            "We still don't know how much it will cost.",
            "The question is whether we can do it in time.",
            "We haven't decided yet which one to use.",
            "I'm not sure whether that will work, so we have to find out.",
            "That remains an open question.",
            "It's not clear who is responsible, so let's come back to it.",
        ),
    ),
    Kind(
        ("problems", "concerns", "risks", "complaints", "issues raised", "drawbacks"),
        ("points out a problem",),
        "problem, issue, worry, concern, risk, trouble, difficult",
        (
            "The problem is that it costs too much.",
            "I'm worried that we won't finish in time.",
            "There is a risk that it will fail.",
            "The trouble with that is it doesn't work well.",
            "People complain that it's hard to use.",
        ),
    ),
    Kind(
        ("suggestions", "ideas", "proposals", "recommendations", "tips", "advice"),
        ("makes a suggestion",),
        "suggest, recommend, propose, we could, what if, should, tip, idea",
        (
            "I suggest that we try a different approach.",
            "Maybe we could add a second one.",
            "What if we made it smaller?",
            "I recommend that you always check it first.",
            "My tip is to start early, and make sure you keep a copy.",
        ),
    ),
)


def kind_named(name: str, models: Models) -> Kind | None:
    kinds = [kind for kind in KINDS for _ in kind.names]
    wanted, *known = models.embed_text([name, *(own for kind in KINDS for own in kind.names)])
    likeness = models.scale("text_likeness").apply(np.array(known) @ wanted)
    return kinds[int(likeness.argmax())] if likeness.max() > SAME_KIND else None


def statements(kind: Kind, lines: Lines, models: Models) -> Listed:
    scale, texts = models.scale("text_likeness"), [line.context for line in lines.evidence]
    examples = models.embed_text(kind.examples)
    wording = [_stems(phrase) for phrase in kind.wording.split(",")]
    likeness = scale.apply(lines.meanings @ examples.T).max(axis=1)
    likeness += [WORDING * any(phrase in own for phrase in wording) for own in map(_stems, texts)]
    says_something = [
        int(i)
        for i in np.argsort(-likeness)
        if len(subject_words(texts[i])) >= LEAST_SUBJECT_WORDS and word_count(texts[i]) <= MAX_WORDS
    ]
    if not (shortlist := says_something[:CHECKED]):
        return Listed([])
    acts = list(zip(LETTERS, [*kind.acts, *OTHER_ACTS], strict=False))
    prompts = [render("is_statement", sentence=texts[i], acts=acts) for i in shortlist]
    chosen = models.text.choose([""], prompts, [letter for letter, _ in acts])
    chances = dict(zip(shortlist, chosen[:, : len(kind.acts)].sum(axis=1), strict=True))
    kept: list[int] = []
    for i in sorted(shortlist, key=lambda i: -(chances[i] + likeness[i])):
        repeated = scale.apply(lines.meanings[kept] @ lines.meanings[i]).max(initial=0)
        if (chances[i] > SURE or likeness[i] > AS_AN_EXAMPLE) and repeated < REPEATS:
            kept.append(i)
    items = [Item(with_speakers([lines.evidence[i]]), lines.evidence[i]) for i in kept[:MAX_ITEMS]]
    return Listed(items, is_cut=len(kept) > MAX_ITEMS)


def _stems(text: str) -> str:
    return f" {' '.join(key_of(text))} "
