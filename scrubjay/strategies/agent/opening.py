"""What the leading model knows before its first step."""

import textwrap
from collections.abc import Sequence
from contextlib import suppress

from scrubjay import operations
from scrubjay.errors import InputError
from scrubjay.evidence import Evidence
from scrubjay.operations import OpenVideo
from scrubjay.plan import Plan
from scrubjay.question import Finding, Trail
from scrubjay.records import Span
from scrubjay.strategies.agent.actions import Actions, paragraphs
from scrubjay.strategies.agent.briefing import is_picture
from scrubjay.strategies.agent.budget import Budget
from scrubjay.tools.chapters import chapters
from scrubjay.tools.chapters.outline import TITLES
from scrubjay.tools.sightings.reading import SIGHTINGS

PASSAGES, SCREENS, FRAMES, FEW_FRAMES = 8, 3, 8, 2
SHORT_S, SAME_MOMENT_S = 60.0, 0.3
MAX_OUTLINED_STREAM_S = 3600.0  # a stream's outline is made anew for each question
CHAPTER_CHARACTERS = 160


def first_trail(actions: Actions, evidence: Sequence[Evidence], plan: Plan, span: Span) -> Trail:
    """The best of the fused evidence, all the speech if there is little, and the chapters."""
    budget, notes = Budget.of(actions.models), []
    words = sorted((e for e in evidence if e.text and not is_picture(e)), key=lambda e: -e.score)
    screens = [item for item in words if item.track == "text"][SCREENS:]
    words = [item for item in words if item not in screens and item.track != SIGHTINGS]
    with actions.opened(1) as video:
        whole = Span(video.view.from_s, video.view.now_s)
        said, more = operations.read(video, "speech", whole, budget.page_characters // 2)
        if is_whole := more is None:
            words = [e for e in words if e.track != "speech"][:PASSAGES] + paragraphs(
                said, "speech"
            )
            notes.append("All its speech is below." if said else "No speech was heard in it.")
        elif plan.goal != "scene":
            words = words[:PASSAGES]
        if not video.view.latest("frames"):
            notes.append("It has no picture.")
        with suppress(InputError):
            if any(item.track == SIGHTINGS for item in evidence):
                words = [*operations.sightings(video, span)[0], *words]
        is_told = plan.source == "words" and bool(said)
        frames = _frames(
            video, evidence, span, FEW_FRAMES if is_told or not budget.max_images else FRAMES
        )
        found = [*frames, *words, *_chapters(video, whole, with_leads=not (is_whole and said))]
    findings = [Finding(evidence=item) for item in found]
    return Trail(videos=list(actions.videos), findings=findings, notes=notes)


def _frames(
    video: OpenVideo, evidence: Sequence[Evidence], span: Span, most: int
) -> list[Evidence]:
    """The best. A short span is shown from end to end too, as the order of events may matter."""
    best = sorted(filter(is_picture, evidence), key=lambda e: (not e.is_newest, e.rank, -e.score))
    best = [operations.linked(video, frame) for frame in best[:most]]
    if most > FEW_FRAMES and 0 < span.end_s - span.start_s <= SHORT_S:
        spread = operations.look(video, span, 1.0, None, most - len(best := best[:FEW_FRAMES]))
        best += [e for e in spread if all(abs(e.start_s - b.start_s) > SAME_MOMENT_S for b in best)]
    return best


def _chapters(video: OpenVideo, whole: Span, *, with_leads: bool) -> list[Evidence]:
    if video.index.is_stream and whole.end_s - whole.start_s > MAX_OUTLINED_STREAM_S:
        return []
    parts = chapters(video.view, video.models, whole, written=False)
    told = [": ".join(filter(None, dict.fromkeys((p.title, p.lead * with_leads)))) for p in parts]
    is_outline = len(parts) > 1 or video.view.latest(TITLES)
    return [
        part.but(text=textwrap.shorten(text, CHAPTER_CHARACTERS, placeholder="…") or "(no words)")
        for part, text in zip(parts, told, strict=True)
        if is_outline and any(told)
    ]
