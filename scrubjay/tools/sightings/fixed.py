"""Whether a video comes from a camera that stands still."""

import numpy as np

from scrubjay.algorithms.motion import SIZE, Pixels, moved
from scrubjay.index.view import View
from scrubjay.records import Span

SAMPLES = 9
STILL = 0.02  # the share of pixels that leaves and shadows may change
UNCHANGED = 0.75  # the share of a frame's pixels that must be as they usually are


def is_fixed(view: View, span: Span) -> bool:
    """Whether most of the picture stays as it is, most of the time."""
    try:
        glances = _glances(view, np.linspace(*span, SAMPLES + 2)[1:-1].tolist())
    except LookupError:
        return False
    usual = np.median(glances, axis=0).astype(np.uint8)
    shares = [1 - (moved(usual, glance) | moved(glance, usual)).mean() for glance in glances]
    return bool(np.percentile(shares, 25) > UNCHANGED)


def is_still(view: View, span: Span) -> bool:
    """Whether nothing of any size changes."""
    times_s = np.linspace(*span, SAMPLES).tolist()
    first, *others = _glances(view, times_s)
    return all(moved(first, glance).mean() < STILL for glance in others)


def _glances(view: View, times_s: list[float]) -> list[Pixels]:
    return [np.asarray(view.frame(t).image.resize(SIZE, reducing_gap=2)) for t in times_s]
