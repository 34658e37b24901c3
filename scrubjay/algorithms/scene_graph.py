"""Boxes as sentences: where things are, how many there are, and how they relate."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from scrubjay.plan import Fact
from scrubjay.records import Box

SAME_OBJECT_IOU = 0.5
PART_OF = 0.85  # a box this far inside another of its kind is a part of it, or one of a group
WEAK = 0.45  # of the best score for its kind
OVERLAPS = 0.3
MAX_DESCRIBED = 6


def merge(boxes: Sequence[Box]) -> list[Box]:
    """One box for each object, best first."""
    kept: list[Box] = []
    for box in sorted(boxes, key=lambda box: -box.score):
        same_kind = [other for other in kept if other.label == box.label]
        if same_kind and box.score < WEAK * same_kind[0].score:
            continue
        if not any(box.iou(o) > SAME_OBJECT_IOU or _nested(box, o) > PART_OF for o in same_kind):
            kept.append(box)
    return kept


def place(box: Box) -> str:
    x, y = box.centre
    row = "top" if y < 1 / 3 else "bottom" if y > 2 / 3 else ""
    column = "left" if x < 0.4 else "right" if x > 0.6 else ""
    return f"{row} {column}".strip() or "centre"


def relation(one: Box, other: Box) -> str:
    if _nested(one, other) > OVERLAPS:
        return "overlapping"
    dx, dy = (a - b for a, b in zip(one.centre, other.centre, strict=True))
    if abs(dx) >= abs(dy):
        return "left of" if dx < 0 else "right of"
    return "above" if dy < 0 else "below"


def describe(boxes: Sequence[Box], facts: Collection[Fact]) -> str:
    """Of merged boxes, in one frame."""
    return " ".join(_sentences(boxes, facts))


def _sentences(boxes: Sequence[Box], facts: Collection[Fact]) -> Iterator[str]:
    counts = Counter(box.label for box in boxes)
    if "count" in facts:
        yield from (f"Number of {label}: {count}." for label, count in counts.items())
    seen: Counter[str] = Counter()
    named = []
    for box in sorted(boxes[:MAX_DESCRIBED], key=lambda box: box.left):
        seen[box.label] += 1
        name = f"{box.label} {seen[box.label]}" if counts[box.label] > 1 else f"the {box.label}"
        named.append((name, box))
    if "location" in facts:
        yield from (f"{name.capitalize()} is at the {place(box)}." for name, box in named)
    if "relation" in facts:
        for (name, box), (other_name, other) in combinations(named, 2):
            yield f"{name.capitalize()} is {relation(box, other)} {other_name}."


def _nested(one: Box, other: Box) -> float:
    return one.shared_area(other) / max(min(one.area, other.area), 1e-12)
