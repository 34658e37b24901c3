"""Where a reused caption stops fitting the new frames, by its tokens' log-probabilities."""

from scrubjay.records import Floats

HISTORY = 20  # StreamRAG's δ
DROP, LEAST_DROP = 0.85, 1.0
TOLERANCE = 1.6  # nats by which a kept token may trail the model's own choice


def published_divergence(log_probs: Floats, best: Floats) -> int:
    """The first z past δ where μ − ℓ_z > max(0.85·|μ|, 1), with μ the mean of the δ before."""
    for z in range(HISTORY, len(log_probs)):
        mean = float(log_probs[z - HISTORY : z].mean())
        if mean - log_probs[z] > max(DROP * abs(mean), LEAST_DROP):
            return z
    return len(log_probs)


def divergence(log_probs: Floats, best: Floats) -> int:
    """As published, but from the first token, and never at one that the model would choose again."""
    for z, shortfall in enumerate(best - log_probs):
        mean = float(log_probs[max(0, z - HISTORY) : z].mean()) if z else 0.0
        dropped = mean - log_probs[z] > max(DROP * abs(mean), LEAST_DROP)
        if shortfall > TOLERANCE or (dropped and shortfall > TOLERANCE / 2):
            return z
    return len(log_probs)
