"""A summary in a video's own words: what it says it is about, its topics, and telling sentences."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scrubjay.algorithms.centrality import covering
from scrubjay.evidence import Evidence
from scrubjay.models.registry import Models
from scrubjay.tools.chapters.keyphrases import Key, Phrase, phrases, subject_words, telling
from scrubjay.tools.chapters.sentences import Speech, as_sentence, with_speakers, word_count, worth

MAX_WORDS = 110
QUOTED_WORDS = 78  # half a minute of speech, which is quoted whole
TOPICS_FROM_WORDS = 400  # in less speech, few phrases recur
MAIN_TOPICS, TOPIC_CHAPTERS, TOPICS = 2, 5, 8
OPENING_SHARE, OPENING_LIKENESS = 0.15, 0.4
FIRST_SENTENCE = 0.2  # added to its likeness
RECURS = 3
WORTH_QUOTING = 0.65  # of the best sentence's worth
# Model-written.
ANNOUNCEMENTS = (
    "In this video, we will learn how to do this.",
    "Today I am going to talk about this subject.",
    "The purpose of this meeting is to discuss the project.",
    "This is our planning meeting, and here is the agenda for today.",
    "In this tutorial we will study the basics.",
    "This lecture is about the following topic.",
    "Now I want to turn to a new subject.",
)
_NAMES = ("meeting", "tutorial", "lecture", "lesson", "interview", "episode", "webinar", "video")
_CALLS_ITSELF = re.compile(rf"(?i)\b(?:this|our|today's) (?:\w+ ){{0,2}}?({'|'.join(_NAMES)})\b")


class Overview(NamedTuple):
    text: str
    quoted: list[Evidence]  # the sentences that it holds


def picked(speech: Speech, parts: Sequence[Evidence], models: Models) -> Overview:
    """A chapter in which nothing is said is told by its `lead`."""
    said, starts_s = speech.sentences, [part.start_s for part in parts[1:]]
    owners = np.searchsorted(starts_s, [sum(s.span) / 2 for s in said], "right").tolist()
    silent = [part for i, part in enumerate(parts) if i not in owners and part.lead]
    silent = list({part.lead: part for part in reversed(silent)}.values())
    silent.sort(key=lambda part: part.start_s - part.end_s)
    length = sum(word_count(sentence.context) for sentence in said)
    if length <= QUOTED_WORDS:
        shown = _within(silent, MAX_WORDS - word_count(with_speakers(said)))
        return Overview(with_speakers(sorted(said + shown, key=lambda e: e.start_s)), said)

    silence = sum(p.end_s - p.start_s for p in silent) / (parts[-1].end_s - parts[0].start_s)
    shown = _within(silent, round(MAX_WORDS * min(silence, 0.5)))
    first = _opening(speech, models)
    has_topics = speech.is_english and length >= TOPICS_FROM_WORDS
    topics = _topics(speech, owners) if has_topics else ""
    room = MAX_WORDS - word_count(f"{topics} {with_speakers(shown)}")
    chosen = covering(
        [subject_words(sentence.context) for sentence in said],
        _merits(speech),
        [word_count(f"{sentence.speaker} {sentence.context}") for sentence in said],
        owners,
        room,
        first,
    )
    opening, rest = [said[i] for i in first], [said[i] for i in sorted(chosen) if i not in first]
    if not (chosen or topics):  # speech without punctuation may have no sentence that fits
        rest = [said[0].but(context=" ".join(said[0].context.split()[:room]) + "…")]
    body = with_speakers(sorted(rest + shown, key=lambda e: e.start_s))
    return Overview(" ".join(filter(None, [with_speakers(opening), topics, body])), opening + rest)


def _within(silent: Sequence[Evidence], room: int) -> list[Evidence]:
    lengths = np.cumsum([word_count(part.lead) for part in silent])
    fitting = silent[: int(np.searchsorted(lengths, room, "right"))]
    return [part.but(context=as_sentence(part.lead)) for part in fitting]


def _merits(speech: Speech) -> list[float]:
    values = np.array([worth(sentence) for sentence in speech.sentences]) + 1e-6
    centre = values @ speech.meanings
    nearness = np.maximum(speech.meanings @ centre / np.linalg.norm(centre), 0.01)
    values[values < WORTH_QUOTING * values.max()] = 0
    return (values * nearness).tolist()


def _opening(speech: Speech, models: Models) -> list[int]:
    """The early sentence that announces the subject, if one does."""
    early = speech.sentences[: round(OPENING_SHARE * len(speech.sentences)) + 1]
    likeness = speech.likeness(ANNOUNCEMENTS, models).max(axis=1)
    scores = {
        i: likeness[i] * worth(sentence) ** 0.25 + FIRST_SENTENCE * (i == 0)
        for i, sentence in enumerate(early)
        if word_count(sentence.context) <= MAX_WORDS / 3
        and len(subject_words(sentence.context)) > 2
    }
    best = max(scores, key=scores.__getitem__, default=None)
    return [best] if best is not None and scores[best] > OPENING_LIKENESS else []


def _topics(speech: Speech, owners: Sequence[int]) -> str:
    """The phrases that recur throughout, and then those of the longest chapters in their order."""
    said, speakers = speech.sentences, speech.speakers
    longest = sorted(owner for owner, _ in Counter(owners).most_common(TOPIC_CHAPTERS))
    whole = _recurring(said, speakers)
    each = [
        _recurring([s for s, owner in zip(said, owners, strict=True) if owner == number], speakers)
        for number in longest
    ]
    throughout = {k: p for k, p in whole.items() if 2 * sum(k in own for own in each) >= len(each)}
    if not (main := telling(throughout or whole, [], MAIN_TOPICS, set())):
        return ""
    taken, stages = set(main), []
    for own in each:
        others = [other for other in each if other is not own]
        fresh = {key: p for key, p in own.items() if not any(set(key) & set(t) for t in taken)}
        if keys := telling(fresh, others, min(TOPICS // len(each), 3), taken):
            taken.update(keys)
            stages.append([whole[key].with_article for key in keys])
    names = Counter(name.lower() for s in said for name in _CALLS_ITSELF.findall(s.context))
    unnamed = "discussion" if len(speakers) > 1 else "talk"
    text = f"The {max(names, key=names.__getitem__, default=unnamed)} is mainly about "
    text += f"{_series([whole[key].with_article for key in main])}."
    if len(stages) == 1:
        return f"{text} It also covers {_series(stages[0])}."
    if stages:
        first, *middle, last = stages
        turns = f", then turns to {_series([t for own in middle for t in own])}" if middle else ""
        text += f" It begins with {_series(first)}{turns}, and ends with {_series(last)}."
    return text


def _recurring(said: Sequence[Evidence], speakers: set[str]) -> dict[Key, Phrase]:
    found = phrases((sentence.context for sentence in said), {*speakers, *_NAMES})
    return {
        key: phrase for key, phrase in found.items() if phrase.count >= RECURS and phrase.as_noun
    }


def _series(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
