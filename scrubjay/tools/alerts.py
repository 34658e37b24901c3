"""Standing questions: each condition is reported once for each time that it comes true."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from scrubjay.evidence import to_score
from scrubjay.index.store import Store
from scrubjay.index.view import View
from scrubjay.records import Floats, Record, Span
from scrubjay.text import keywords, terms
from scrubjay.tooling.base import NEVER_SKIP, Feed, Tool
from scrubjay.tooling.confirm import shows
from scrubjay.tools.embedding import EMBEDDING
from scrubjay.tools.sightings.reading import SIGHTINGS

# Probabilities, by the image embedding. Between the first two, the vision model decides.
CERTAIN, POSSIBLE, GONE = 0.4584, 0.1028, 0.0404
CONFIRMED = 0.69  # by the vision model
SAME_PICTURE = 0.92
OVER_AFTER_S = 5.0  # how long a thing must be gone before it can occur again
SAME_MEANING = 0.6
WATCHED = (EMBEDDING, "speech", "text")

_SPOKEN = re.compile(
    r"^.*?\b(?:says?|said|mentions?|talks? about|asks? (?:about|for)|shouts?|announces?)\b(?: that)?"
    r"|\b(?:is|are) (?:said|mentioned|spoken|announced|discussed)\b",
    re.IGNORECASE,
)
_WRITTEN = re.compile(
    r"^.*?\b(?:screen|slide|sign|display|caption|text|board)\b (?:shows?|reads?|says?|contains?|has)\b"
    r"|^the (?:text|words?)\b|\b(?:is|are|appears?) (?:written|on (?:the )?(?:screen|slide))\b.*",
    re.IGNORECASE,
)


class Condition(NamedTuple):
    text: str  # as the user wrote it
    tracks: tuple[str, ...]
    target: str

    @classmethod
    def parse(cls, text: str) -> "Condition":
        """A prefix such as `speech:` says where to look; else the wording does."""
        tracks = {"speech": ("speech",), "text": ("text",), "picture": (EMBEDDING,)}
        prefix, colon, rest = text.partition(":")
        if colon and prefix.strip().lower() in tracks:
            return cls(text, tracks[prefix.strip().lower()], rest.strip())
        if _WRITTEN.search(text):
            return cls(text, ("text", EMBEDDING), _WRITTEN.sub("", text).strip())
        if _SPOKEN.search(text):
            return cls(text, ("speech",), _SPOKEN.sub("", text).strip())
        return cls(text, (EMBEDDING, "text"), text)


class Firing(NamedTuple):
    condition: str
    time_s: float
    track: str
    text: str


@dataclass
class Occurrence:
    """Whether a condition holds. It outlives a reconnection, and all tracks share it."""

    last_s: float = -math.inf  # when it was last true
    showing: frozenset[str] = frozenset()

    def update(self, track: str, time_s: float, *, holds: bool) -> bool:
        """True if this begins a new occurrence."""
        begins = holds and not self.showing and abs(time_s - self.last_s) > OVER_AFTER_S
        if holds or track in self.showing:
            self.last_s = max(self.last_s, time_s)
        self.showing = self.showing | {track} if holds else self.showing - {track}
        return begins


def alerts_in(index: View | Store, span: Span) -> list[Record]:
    """In time order, each with its condition as its text."""
    tracks = (f"alerts-{track}" for track in (*WATCHED, SIGHTINGS))
    found = (record for track in tracks for record in index.records(track, span))
    return sorted((replace(r, text=r.data["condition"]) for r in found), key=lambda r: r.start_s)


def alert_tools(
    conditions: Sequence[str], report: Callable[[Firing], None], *, from_s: float | None = None
) -> list[Tool]:
    """`from_s` replays an index from that time. Its tracks are then not in step, and share nothing."""
    shared = {Condition.parse(text): Occurrence() for text in conditions}
    tools: list[Tool] = []
    for track in WATCHED:
        own = {
            c: s if from_s is None else Occurrence() for c, s in shared.items() if track in c.tracks
        }
        if own:
            tools.append(
                (_Pictures if track == EMBEDDING else _Words)(track, own, report, from_s or 0.0)
            )
    return tools


class _Alerts(Tool):
    patience_s = NEVER_SKIP
    niceness = 0

    def __init__(
        self,
        track: str,
        conditions: dict[Condition, Occurrence],
        report: Callable[[Firing], None],
        from_s: float,
    ) -> None:
        self.name, self.reads = f"alerts-{track}", track
        self._conditions, self._report = conditions, report
        self._from_s = from_s

    def _fire(self, condition: Condition, time_s: float, track: str, text: str = "") -> Record:
        self._report(Firing(condition.text, time_s, track, text))
        return Record(time_s, time_s, data={"condition": condition.text})


class _Pictures(_Alerts):
    def observe(self, feed: Feed) -> Iterator[Record]:
        models = feed.models
        targets = models.image_embedding.embed_texts([c.target for c in self._conditions])
        likeness = models.scale("picture_likeness").apply
        refuted: dict[Condition, Floats] = {}
        for record in feed.records():
            if (vector := record.vector) is None or record.start_s < self._from_s:
                continue
            chances = map(to_score, models.match_odds(targets @ vector).tolist())
            for (condition, state), chance in zip(self._conditions.items(), chances, strict=True):
                if self.reads in state.showing and not record.data.get("cut"):
                    holds = chance > GONE
                elif POSSIBLE < chance < CERTAIN:
                    last = refuted.get(condition)
                    again = last is not None and likeness(float(last @ vector)) > SAME_PICTURE
                    asked = feed.view, models, record.start_s, condition.target
                    holds = not again and shows(*asked) > CONFIRMED
                    if not (holds or again):
                        refuted[condition] = vector
                else:
                    holds = chance >= CERTAIN
                if state.update(self.reads, record.start_s, holds=bool(holds)):
                    yield self._fire(condition, record.start_s, "frames")


class _Words(_Alerts):
    def observe(self, feed: Feed) -> Iterator[Record]:
        targets = feed.models.embed_text([condition.target for condition in self._conditions])
        for record in feed.records():
            if record.start_s < self._from_s:
                continue
            said = set(terms(record.text))
            cosines = targets @ feed.models.embed_text([record.text])[0]
            meanings = feed.models.scale("text_likeness").apply(cosines)
            for (condition, state), meaning in zip(self._conditions.items(), meanings, strict=True):
                wanted = keywords(condition.target) or terms(condition.target)
                present = [{w, f"{w}s", w.removesuffix("s")} & said != set() for w in wanted]
                exact = all(p for p, w in zip(present, wanted, strict=True) if not w.isalpha())
                holds = all(present) or (
                    self.reads == "speech" and exact and meaning > SAME_MEANING
                )
                if self.reads == "text" and (gone_s := self._went_blank_s(feed, record)):
                    state.update(self.reads, gone_s, holds=False)
                if state.update(self.reads, record.start_s, holds=bool(holds)):
                    yield self._fire(condition, record.start_s, self.reads, record.text)
                if self.reads == "speech":
                    state.update(self.reads, record.start_s, holds=False)

    def _went_blank_s(self, feed: Feed, record: Record) -> float | None:
        before = feed.view.latest(self.reads, np.nextafter(record.start_s, 0))
        return before.end_s if before and before.end_s < record.start_s else None
