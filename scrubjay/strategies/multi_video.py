"""A question of many videos: which of them to ask, and how their answers are joined."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from scrubjay.errors import InputError
from scrubjay.evidence import Answer
from scrubjay.language import cues
from scrubjay.language.options import number
from scrubjay.library.matches import Kind
from scrubjay.library.scope import Scope
from scrubjay.library.search import RELEVANT, ranked
from scrubjay.models.registry import Models
from scrubjay.question import Candidate, Joining, MultiVideo, Planned, Turn
from scrubjay.scale.sharing import finders

TRIED = 3  # videos, for a question that one of them answers
GATHERED = 25  # and for one whose answer is spread over them
MAX_NOTES = 5
PREFERRED = 0.25  # added to the score of the kind of evidence that the question points to

_WHICH_VIDEO = re.compile(
    r"(?:in |during )?(?:which|what) (?:of the(?:se)? )?"
    r"(?:video|file|recording|clip|lecture|meeting|talk|episode|lesson|camera|stream)s? "
    rf"(?:{cues.AUXILIARY} )?(?:(?:ha(?:s|ve)|contains?|includes?|features?|covers?|about|"
    r"shows?)\b)?(?P<rest>.+?)\W*",
    re.IGNORECASE,
)


def shortlist(turn: Turn, planned: Planned, scope: Scope, models: Models) -> MultiVideo:
    if not scope.members:
        causes = " ".join(scope.notes[:MAX_NOTES])
        raise InputError(causes or "None of the videos was recorded between those dates.")
    question, plan, joining = planned.question, planned.plan, planned.joining or "first"
    members = scope.members
    if turn.cited and (same := [m for m in members if m.video == turn.cited.video]):
        followed = turn.relation != "during" or turn.cited.track == "frames"
        members = same if followed and joining == "first" else members
    if len(members) > 1 and plan.queries and not (joining == "items" and len(members) <= GATHERED):
        topic = "; ".join(plan.queries)
        queries: dict[Kind, str] = {"words": question if plan.may_be_told else topic}
        queries |= {"look": topic} if plan.source != "words" else {}
        best: dict[str, float] = {}
        for score, match in ranked(
            queries, scope, models, finders(models), TRIED if joining == "first" else GATHERED
        ):
            seen = match.track == "frames"
            if joining == "first" or score > RELEVANT["look" if seen else "words"]:
                score += PREFERRED * (seen == (plan.source == "seen"))
                best[match.key] = max(score, best.get(match.key, 0.0))
        found = sorted(
            (m for m in members if m.index.key in best), key=lambda m: -best[m.index.key]
        )
        members = found or members[:1]
    notes = scope.notes[:MAX_NOTES]
    if len(scope.notes) > MAX_NOTES:
        notes.append(
            f"{len(scope.notes) - MAX_NOTES} more videos have faults; see `scrubjay index`."
        )
    if joining != "first" and len(members) > GATHERED:
        notes.append(f"Only {GATHERED} of {len(members)} videos were read. Name fewer, or a date.")
    candidates = [
        Candidate(video=m.video, start_s=m.span.start_s, end_s=min(m.span.end_s, 1e12))
        for m in members[: TRIED if joining == "first" else GATHERED]
    ]
    return MultiVideo(joining=joining, candidates=candidates, notes=notes)


def joined(several: MultiVideo, answers: Sequence[Answer]) -> Answer:
    named = list(zip(several.candidates, answers, strict=False))
    found = [(PurePath(c.video).name, answer) for c, answer in named if answer.found]
    notes = several.notes + [f"{PurePath(c.video).name}: {n}" for c, a in named for n in a.notes]
    if not found or several.joining == "first":
        return (found[0][1] if found else answers[0]).model_copy(update={"notes": notes})
    match several.joining:
        case "names":
            text = ", ".join(name for name, _ in found)
        case "sum":
            text = str(sum(number(answer.text) or 0 for _, answer in found))
        case "items":
            text = "; ".join(
                dict.fromkeys(i for _, answer in found for i in answer.text.split("; "))
            )
        case _:
            text = "\n".join(f"{name}: {answer.text}" for name, answer in found)
    citations = [citation for _, answer in found for citation in answer.citations]
    return Answer(text=text, found=True, citations=citations, notes=notes)


def question_for_each(turn: Turn) -> str:
    """ "Which videos mention…" is asked of each video as "When is… mentioned?"."""
    if turn.options or not (which := _WHICH_VIDEO.fullmatch(turn.question)):
        return turn.question
    topic = max(cues.SAID.split(cues.SHOWING.sub("", which["rest"])), key=len).strip()
    said = cues.SAID.search(turn.question) or re.search(r"\b(covers?|about)\b", turn.question)
    return f"When is {topic} {'mentioned' if said else 'in the picture'}?"


def joining_of(turn: Turn, planned: Planned) -> Joining:
    """What to do with the videos' answers."""
    plan = planned.plan
    if turn.options or turn.relation in ("before", "after"):
        return "first"
    if planned.question != turn.question:
        return "names"
    if plan.goal in ("occurrences", "individuals") and not plan.may_be_told:
        return "sum"
    return "items" if plan.goal == "list" else "each" if plan.goal == "scene" else "first"
