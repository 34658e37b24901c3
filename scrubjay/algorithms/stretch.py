"""The run of sentences that is most about a topic."""

import numpy as np

from scrubjay.records import Floats

BASELINE = 0.3  # of the way from the usual sentence to the best; one below it costs a stretch
ON_TOPIC = 0.55  # of that way, for a sentence to open a stretch


def stretch(scores: Floats) -> list[int]:
    """The sentences on the topic in the run whose scores exceed the baseline by most in all.

    An agenda or an aside has one good sentence, and loses to several fair ones (Kadane's sum).
    """
    usual = float(np.median(scores)) if len(scores) > 2 else 0.0
    shares = (scores - usual) / max(float(scores.max()) - usual, 1e-6)
    sums = np.concatenate([[0.0], np.cumsum(shares - BASELINE)])
    end = max(int((sums - np.minimum.accumulate(sums)).argmax()), 1)
    start = int(sums[:end].argmin())
    inside = shares[start:end]
    return [start + int(i) for i in np.flatnonzero(inside >= min(ON_TOPIC, inside.max()))]
