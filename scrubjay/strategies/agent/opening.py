"""What the leading model knows before its first step."""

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

PASSAGES, FRAMES, FRAMES_FOR_WORDS = 8, 8, 2
MAX_OUTLINED_STREAM_S = 3600.0  # a stream's outline is made anew for each question
CHAPTER_CHARACTERS = 160


def first_trail(actions: Actions, evidence: Sequence[Evidence], plan: Plan, span: Span) -> Trail:
    """The best of the fused evidence, then the chapters, then all the speech if there is little."""
    budget = Budget.of(actions.models)
    pictures = sorted(
        filter(is_picture, evidence), key=lambda e: (not e.is_newest, e.rank, -e.score)
    )
    most = FRAMES_FOR_WORDS if plan.source == "words" or not budget.max_images else FRAMES
    words = [e for e in evidence if e.text and not is_picture(e) and e.track != SIGHTINGS]
    words.sort(key=lambda item: -item.score)
    with actions.opened(1) as video:
        whole = Span(video.view.from_s, video.view.now_s)
        said, more = operations.read(video, "speech", whole, budget.page_characters // 2)
        if more is None and budget.page_characters > 4000:
            words = [e for e in words if e.track != "speech"][:PASSAGES] + paragraphs(
                said, "speech"
            )
        else:
            words = words[: None if plan.goal == "scene" else PASSAGES]
        with suppress(InputError):
            if any(item.track == SIGHTINGS for item in evidence):
                words = [*operations.sightings(video, span)[0], *words]
        found = [*pictures[:most], *words, *_chapters(video, whole)]
    return Trail(videos=list(actions.videos), findings=[Finding(evidence=item) for item in found])


def _chapters(video: OpenVideo, whole: Span) -> list[Evidence]:
    if video.index.is_stream and whole.end_s - whole.start_s > MAX_OUTLINED_STREAM_S:
        return []
    parts = chapters(video.view, video.models, whole, written=False)
    told = [": ".join(filter(None, dict.fromkeys((p.title, p.lead)))) for p in parts]
    is_outline = len(parts) > 1 or video.view.latest(TITLES)
    return [
        part.but(text=text[:CHAPTER_CHARACTERS] or "(no words)")
        for part, text in zip(parts, told, strict=True)
        if is_outline and any(told)
    ]
