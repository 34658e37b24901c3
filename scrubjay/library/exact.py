"""Exact search over indexes, whose vectors stay in memory until they change."""

import re
from collections.abc import Sequence

import numpy as np

from scrubjay.library.matches import Kind, Match, Table, inflections
from scrubjay.library.scope import Member
from scrubjay.records import EVERYTHING, Floats
from scrubjay.text import rarity


class _Loaded:
    def __init__(self, table: Table) -> None:
        self.table = table
        # One string for the video, which a pattern crosses faster than it would many.
        self._terms = "".join(f" {terms}\n" for terms in table.terms)
        self._ends = np.cumsum([len(terms) + 2 for terms in table.terms])

    def having(self, pattern: re.Pattern[str]) -> np.ndarray:
        at = [match.start() for match in pattern.finditer(self._terms)]
        return np.unique(np.searchsorted(self._ends, at, "right")) if at else np.zeros(0, int)


class Exact:
    def __init__(self, members: Sequence[Member]) -> None:
        self._members = members

    def find(self, kind: Kind, vector: Floats, words: Sequence[str], limit: int) -> list[Match]:
        held = [(m, own) for m in self._members if (own := _loaded(m, kind)).table.tracks]
        if not held:
            return []
        firsts = np.cumsum([0, *(len(own.table.tracks) for _, own in held)])
        similarity = np.concatenate([_similarities(m, own.table, vector) for m, own in held])
        overlap, total = np.zeros(len(similarity)), 1e-9
        for pattern in (re.compile(inflections(word)) for word in words):
            rows = np.concatenate([firsts[i] + o.having(pattern) for i, (_, o) in enumerate(held)])
            overlap[rows] += (weight := rarity(len(rows), len(similarity)))
            total += weight
        overlap /= total
        fit = similarity + overlap
        matches = []
        for best in np.argpartition(-fit, min(limit, len(fit)) - 1)[:limit]:
            owner = int(np.searchsorted(firsts, best, "right")) - 1
            member, own = held[owner]
            described = (member.volume.key, member.video, *own.table.row(best - firsts[owner]))
            matches.append(Match(*described, float(similarity[best]), float(overlap[best])))
        return [match for match in matches if np.isfinite(match.similarity)]


def _loaded(member: Member, kind: Kind) -> _Loaded:
    volume = member.volume
    if kind not in volume.loaded:
        volume.loaded[kind] = _Loaded(Table.read(volume, kind))
    return volume.loaded[kind]


def _similarities(member: Member, table: Table, vector: Floats) -> Floats:
    similarity = table.vectors @ vector
    if member.span != EVERYTHING:
        starts_s, ends_s = table.spans.T
        similarity[(starts_s >= member.span.end_s) | (ends_s <= member.span.start_s)] = -np.inf
    return similarity
