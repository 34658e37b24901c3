"""Sightings in words: how many, when, for how long, which way, and what happened."""

from collections import Counter
from collections.abc import Sequence

from scrubjay.language.movers import Movers
from scrubjay.language.nouns import counted
from scrubjay.records import Span
from scrubjay.strategies.case import Case, Reply
from scrubjay.tools.sightings.reading import Sighting

MAX_LINES, MAX_TIMES = 6, 5
MAX_CITED = 50


def cited(text: str, sightings: Sequence[Sighting], *notes: str) -> Reply:
    more = [f"Only the first {MAX_CITED} are cited."] * (len(sightings) > MAX_CITED)
    used = [sighting.as_evidence() for sighting in sightings[:MAX_CITED]]
    return Reply(text, used=used, notes=[*notes, *more], cites_all=True)


def at_once(sightings: Sequence[Sighting], span: Span) -> tuple[float, list[Sighting]]:
    """The moment with the most in view, and those."""
    moments_s = [max(sighting.start_s, span.start_s) for sighting in sightings] or [span.start_s]
    crowds = ((t, [s for s in sightings if s.start_s <= t <= s.end_s]) for t in moments_s)
    return max(crowds, key=lambda crowd: len(crowd[1]))


def moment_s(sighting: Sighting, movers: Movers) -> float:
    if "leaves" in movers.senses:
        return sighting.end_s
    return (
        sighting.nearest_s if movers.senses & {"passes", "comes"} == {"passes"} else sighting.came_s
    )


def when(case: Case, movers: Movers, sightings: Sequence[Sighting]) -> Reply:
    if "leaves" in movers.senses and not any(sighting.has_left for sighting in sightings):
        return cited(f"Still in view at {case.asked.clock(sightings[0].end_s)}", sightings)
    times_s = sorted(moment_s(sighting, movers) for sighting in sightings)
    times = list(dict.fromkeys(map(case.asked.clock, times_s)))
    more = f", and {len(times) - MAX_TIMES} more times" * (len(times) > MAX_TIMES)
    return cited(f"At {', '.join(times[:MAX_TIMES])}{more}", sightings)


def stays(case: Case, sightings: Sequence[Sighting]) -> Reply:
    lines = [
        f"{length(s.end_s - s.came_s)}, from {case.asked.clock(s.came_s)} to {case.asked.clock(s.end_s)}"
        + ", and still in view then" * (not s.has_left)
        for s in sightings[:MAX_LINES]
    ]
    return cited("\n".join([*lines, *_more(len(sightings) - MAX_LINES)]), sightings)


def ways(movers: Movers, sightings: Sequence[Sighting]) -> Reply:
    leaving = "leaves" in movers.senses
    (way, most), *others = Counter(s.heading(leaving=leaving) for s in sightings).most_common()
    rest = "".join(f"; {count} went {other}" for other, count in others[:2])
    return cited(
        way.capitalize() + f" ({most} of {len(sightings)}){rest}" * bool(others), sightings
    )


def quiet(case: Case, sightings: Sequence[Sighting]) -> Reply:
    """The longest time with nothing going on."""
    gaps, since_s = [], case.span.start_s
    for sighting in sightings:
        gaps.append(Span(since_s, sighting.came_s))
        since_s = max(since_s, sighting.end_s)
    start_s, end_s = max([*gaps, Span(since_s, case.span.end_s)], key=lambda gap: gap[1] - gap[0])
    if end_s - start_s < 1:
        return cited("Never: something is always in view.", sightings)
    around = [s for s in sightings if s.end_s == start_s or s.came_s == end_s]
    return cited(f"From {case.asked.clock(start_s)} to {case.asked.clock(end_s)}", around)


def account(case: Case, sightings: Sequence[Sighting]) -> Reply:
    kinds = Counter(sighting.name or sighting.label for sighting in sightings)
    lead = ", ".join(counted(count, name) for name, count in kinds.most_common())
    told = sorted(sightings, key=lambda s: -s.size * s.length_s)[:MAX_LINES]
    lines = [_line(case, sighting) for sighting in sightings if sighting in told]
    lines = [f"{lead} came into view."] * (len(sightings) > 1) + lines
    return cited("\n".join([*lines, *_more(len(sightings) - len(told))]), sightings)


def length(seconds: float) -> str:
    if seconds < 120:
        return counted(round(seconds), "second")
    return counted(round(seconds / 60), "minute")


def _line(case: Case, sighting: Sighting) -> str:
    steps = [f"stands for {length(stop[1] - stop[0])}"] if (stop := sighting.stop) else []
    if sighting.has_moved and (sighting.has_left or not stop):
        steps.append(f"{'leaves' if stop else 'goes'} {sighting.heading(leaving=bool(stop))}")
    doing = ", then ".join(steps) or "is in view"
    return f"{case.asked.clock(sighting.came_s)}: {sighting.description} {doing}."


def _more(count: int) -> list[str]:
    return [f"And {count} more."] * (count > 0)
