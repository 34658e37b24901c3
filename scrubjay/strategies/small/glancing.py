"""Short questions on a frame, for the `vqa` role. Unlike a small chat model, it knows when it is sure."""

from collections import defaultdict
from collections.abc import Sequence

from scrubjay.evidence import Evidence
from scrubjay.models.roles import ShortAnswer
from scrubjay.strategies.case import Case

GLANCES, NEAR_S = 3, 15.0  # the most frames that are asked, and how far from the best they may be
SURE = 0.25  # the least probability of an answer, on average over the frames
_NO_ANSWERS = frozenset({"", "0", "none", "nothing", "unknown"})


def affirmed(case: Case, time_s: float, question: str) -> float:
    """The probability of a yes."""
    view, models = case.view, case.models
    return view.remember(
        time_s,
        ["affirms", models.name("vqa"), question],
        lambda: models.vqa.affirms(view.picture(time_s), question),
    )


def of_one_moment(case: Case, frames: Sequence[Evidence]) -> list[float]:
    """The times of the best frame, and of the next best that are likely to show the same."""
    times_s = list(dict.fromkeys(frame.frame_s or 0.0 for frame in frames))
    is_one = case.plan.look != "best" or frames[0].is_newest
    return [t for t in times_s if abs(t - times_s[0]) <= NEAR_S][: 1 if is_one else GLANCES]


def short_answer(case: Case, frames: Sequence[Evidence], question: str) -> str:
    """What the frames agree on. Empty if they do not, or if the vision model would do better."""
    if case.models.card("vision").capable:
        return ""
    view, models, times_s = case.view, case.models, of_one_moment(case, frames)

    def at(time_s: float) -> ShortAnswer:
        key = ["answer", models.name("vqa"), question]
        return ShortAnswer(
            *view.remember(time_s, key, lambda: models.vqa.answer(view.picture(time_s), question))
        )

    totals = defaultdict[str, float](float)
    for text, chance in map(at, times_s):
        totals[text] += chance / len(times_s)
    best = max(totals, key=totals.__getitem__)
    return best.capitalize() if totals[best] >= SURE and best not in _NO_ANSWERS else ""
