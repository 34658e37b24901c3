"""How much history a question gets, by StreamRAG's urgency, and how much text fits a prompt."""

from collections import Counter

from scrubjay.evidence import Evidence
from scrubjay.question import Fusion

LATEST_ONLY, SHALLOW = 0.75, 0.45  # StreamRAG's θ₁ and θ₂, which the paper leaves open
DEPTHS = (0, 3, 5)
CLOSEST = 3
BYTES_PER_TOKEN = 3.5


def weigh(urgency: float, similarities: list[float]) -> Fusion:
    """S_c = 0.5·S_t + 0.5·(1 − S_r), with S_r the mean of the three closest records."""
    closest = sorted(similarities, reverse=True)[:CLOSEST]
    history = max(0.0, sum(closest) / len(closest)) if closest else 0.0
    composite = 0.5 * urgency + 0.5 * (1 - history)
    depth = DEPTHS[0 if composite > LATEST_ONLY else 1 if composite > SHALLOW else 2]
    return Fusion(urgency=urgency, history_similarity=history, composite=composite, depth=depth)


def within_budget(evidence: list[Evidence], tokens: int) -> list[Evidence]:
    """The best that fit, in time order."""
    kept, room = [], tokens * BYTES_PER_TOKEN
    for item in sorted(evidence, key=lambda e: -e.score):
        if (size := len(item.passage.encode())) <= room:
            kept.append(item)
            room -= size
    return sorted(kept, key=lambda e: (e.start_s, e.end_s, e.track, e.query))


def to_depth(
    evidence: list[Evidence], depth: int, latest_s: float, keep_sure: bool
) -> list[Evidence]:
    """All of the latest event, and from before it the best `depth` pieces of each track."""
    kept: list[Evidence] = []
    taken: Counter[str] = Counter()
    for item in sorted(evidence, key=lambda e: -e.score):
        if item.end_s > latest_s or (keep_sure and item.is_sure):
            kept.append(item)
        elif taken[item.track] < depth:
            kept.append(item)
            taken[item.track] += 1
    return kept
