"""Which videos have a thing in them. Each is searched, so none is crowded out by another."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from scrubjay.evidence import to_score
from scrubjay.index.text_search import Texts, in_digits
from scrubjay.index.view import FRAMES
from scrubjay.library.exact import Exact
from scrubjay.library.matches import Match
from scrubjay.library.scope import Member, Scope
from scrubjay.library.search import LOOK_MARGIN, RELEVANT, UNJUDGED, Scored, comparable
from scrubjay.models.registry import Models
from scrubjay.plan import Source
from scrubjay.text import keywords, terms
from scrubjay.tooling.retrieval import judged, lines_around

JUDGED_EACH = 2  # passages of each video that the cross-encoder sees
UNRELATED = 0.2  # a likeness under which it is not troubled
ABOUT = 0.5  # the score at which a passage without the topic's words counts

_TRACKS_LEFT_OUT = {"seen": "speech", "words": "caption", "either": ""}


def videos_with(topic: str, source: Source, scope: Scope, models: Models) -> list[Scored]:
    """The best moment of each video that has the topic, best first.

    A code or a number must be there exactly: to an embedding, K1033 and K1034 are the same.
    """
    found = list(_by_words(topic, source, comparable("words", scope, models), models))
    if source != "words" and not any(len(term) > 1 for term in _figures(topic)):
        found += _by_look(topic, comparable("look", scope, models), models)
    best: dict[str, Scored] = {}
    for score, match in sorted(found, key=lambda pair: (-pair[0], pair[1].video)):
        best.setdefault(match.key, (score, match))
    return list(best.values())


def _by_words(
    topic: str, source: Source, members: Sequence[Member], models: Models
) -> Iterator[Scored]:
    spelled = in_digits(topic)
    figures = _figures(spelled)
    # A code names the thing by itself, where the 12 of "room 12" does not.
    is_code = any(
        not figure.replace(".", "").isdigit() or len(figure) > 3 for figure in _figures(topic)
    )
    words = [] if is_code else [w for w in keywords(spelled) or terms(spelled) if not _figures(w)]
    vector, likeness = models.embed_text([topic])[0], models.scale("text_likeness").apply
    unsettled: list[Match] = []
    for member in members:
        matches = Exact([member]).find("words", vector, keywords(topic), None)
        matches = [
            m for m in matches if m.track != _TRACKS_LEFT_OUT[source] and _has(m.text, figures)
        ]
        matches.sort(key=lambda m: (-(m.similarity + m.overlap), m.start_s))
        texts = Texts([" ".join(terms(m.text)) for m in matches if m.overlap > 0 or figures])
        literal = np.ones(len(texts), bool)
        for word in words:
            literal &= texts.having(word)
        if literal.any():
            yield 1.0, [m for m in matches if m.overlap > 0 or figures][int(literal.argmax())]
        else:
            close = [m._replace(similarity=likeness(m.similarity)) for m in matches[:JUDGED_EACH]]
            unsettled += [m for m in close if m.similarity > UNRELATED]
        _release(member, models)
    passages = [
        (
            lines_around(m.text, topic) if m.track == "text" else m.text,
            m.language,
            (m.similarity + m.overlap) / 2,
        )
        for m in unsettled
    ]
    for match, judgement in zip(unsettled, judged(models, topic, passages), strict=True):
        if (score := match.similarity - UNJUDGED if judgement is None else judgement) > ABOUT:
            yield score, match


def _by_look(topic: str, members: Sequence[Member], models: Models) -> list[Scored]:
    vector, frames = models.image_embedding.embed_texts([topic])[0], []
    for member in members:
        frames += Exact([member]).find("look", vector, (), 1)
        _release(member, models)
    odds = models.match_odds(np.array([f.similarity for f in frames], np.float32), "search_match")
    return [
        (score, frame._replace(track=FRAMES))
        for own, frame in zip(odds.tolist(), frames, strict=True)
        if (score := to_score(own)) > RELEVANT["look"] and own > odds.max() - LOOK_MARGIN
    ]


def _release(member: Member, models: Models) -> None:
    """A library that needs Chroma is too large to stay in memory."""
    if models.settings.chroma_url:
        member.index.loaded.clear()


def has_its_figures(text: str, topic: str) -> bool:
    """Whether a text has each of the codes and numbers that are written in a topic."""
    return _has(text, _figures(topic))


def _figures(text: str) -> list[str]:
    """Its codes and numbers, without what only groups their characters: "K-1033" is "k1033"."""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text.casefold())
    found = re.findall(r"[a-z0-9]+(?:(?:-|\.)(?=\d)[a-z0-9]+)*", text)
    return [figure.replace("-", "") for figure in found if re.search(r"\d", figure)]


def _has(text: str, figures: Sequence[str]) -> bool:
    """Screen readers drop spaces and transcribers add them, so a code may be split or run on."""
    if not figures:
        return True
    spelled = in_digits(text).casefold()
    for figure in figures:
        parts = re.findall(r"[a-z]+|[\d.]+", figure)
        gap = "[ -]?" if len(parts) > 1 else "-?"
        body = "[ -]?".join(gap.join(map(re.escape, part)) for part in parts)
        before = "(?<![a-z0-9])" if figure[0].isalpha() else r"(?<!\d)(?<!\d\.)(?<!\b[a-z])"
        after = "(?![a-z0-9])" if figure[-1].isalpha() else r"(?!\.?\d|[a-z]\b)"
        if not re.search(before + body + after, spelled):
            return False
    return True
