"""Exact search over indexes, whose vectors stay in memory until they change."""

from collections.abc import Sequence

import numpy as np

from scrubjay.index.text_search import Texts, overlap
from scrubjay.library.matches import Kind, Match, Table
from scrubjay.library.scope import Member
from scrubjay.records import EVERYTHING, Floats


class _Loaded:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.texts = Texts(table.terms)


class Exact:
    def __init__(self, members: Sequence[Member]) -> None:
        self._members = members

    def find(
        self, kind: Kind, vector: Floats, words: Sequence[str], limit: int | None
    ) -> list[Match]:
        """With no limit, every record."""
        held = [(m, own) for m in self._members if (own := _loaded(m, kind)).table.tracks]
        if not held:
            return []
        firsts = np.cumsum([0, *(len(own.table.tracks) for _, own in held)])
        similarity = np.concatenate([_similarities(m, own.table, vector) for m, own in held])
        shares = overlap(words, [own.texts for _, own in held])
        fit = similarity + shares
        matches, limit = [], limit or len(fit)
        for best in np.argpartition(-fit, min(limit, len(fit)) - 1)[:limit]:
            owner = int(np.searchsorted(firsts, best, "right")) - 1
            member, own = held[owner]
            described = (member.index.key, member.video, *own.table.row(best - firsts[owner]))
            matches.append(Match(*described, float(similarity[best]), float(shares[best])))
        return [match for match in matches if np.isfinite(match.similarity)]


def _loaded(member: Member, kind: Kind) -> _Loaded:
    index = member.index
    if kind not in index.loaded:
        index.loaded[kind] = _Loaded(Table.read(index, kind))
    return index.loaded[kind]


def _similarities(member: Member, table: Table, vector: Floats) -> Floats:
    similarity = table.vectors @ vector
    if member.span != EVERYTHING:
        starts_s, ends_s = table.spans.T
        similarity[(starts_s >= member.span.end_s) | (ends_s <= member.span.start_s)] = -np.inf
    return similarity
