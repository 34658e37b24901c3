"""A question of many videos: which of them to ask, and how their answers are joined."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from scrubjay.errors import InputError
from scrubjay.evidence import Answer, Status
from scrubjay.index.citations import cite
from scrubjay.language.options import number
from scrubjay.library.matches import Kind
from scrubjay.library.mentions import videos_with
from scrubjay.library.scope import Member, Scope
from scrubjay.library.search import as_evidence, ranked
from scrubjay.models.registry import Models
from scrubjay.plan import Plan
from scrubjay.question import Candidate, Joining, MultiVideo, Planned, Turn
from scrubjay.scale.sharing import finders
from scrubjay.strategies.citing import claims_in
from scrubjay.strategies.file_times import named_hour, part_named, start_of

TRIED = 3  # videos, for a question that one of them answers
GATHERED = 25  # and for a list or a description of each, which takes a model's time
MAX_NOTES = 5
PREFERRED = 0.25  # added to the score of the kind of evidence that the question points to

_BEST_FIRST: tuple[Status, ...] = ("answered", "quoted", "unsure", "not_found")


def shortlist(
    turn: Turn, planned: Planned, scope: Scope, models: Models, *, is_led: bool
) -> MultiVideo:
    if not scope.members:
        causes = " ".join(scope.notes[:MAX_NOTES])
        raise InputError(causes or "None of the videos was recorded between those dates.")
    plan, joining, notes = planned.plan, planned.joining or "first", scope.notes[:MAX_NOTES]
    if len(scope.notes) > MAX_NOTES:
        notes.append(
            f"{len(scope.notes) - MAX_NOTES} more videos have faults; see `scrubjay index`."
        )
    every = scope.members
    members = _in_question(turn, planned, every, [] if is_led else notes)
    scope, total, answer = replace(scope, members=members, notes=notes), len(members), None
    if joining == "names":
        answer = _names(plan, planned.question, scope, models)
        members = members[:1]
    elif joining == "sum" and plan.queries and total > 1:
        # Every video was searched, and those that are left out would count nothing.
        having = videos_with(plan.queries[0], plan.source, scope, models)
        keys = {match.key for _, match in having}
        members = [m for m in members if m.index.key in keys] or members[:1]
    elif joining != "sum":
        most = TRIED if joining == "first" else GATHERED
        if plan.queries and total > (1 if joining == "first" else most):
            members = _likeliest(planned, scope, models, most)
        members = members[:most]
        if joining != "first" and len(members) < total:
            notes.append(f"Only {len(members)} of {total} videos were read. Name fewer, or a date.")
    candidates = list(map(_candidate, members))
    keys = {candidate.key for candidate in candidates}
    others = [_candidate(m) for m in every if is_led and m.index.key not in keys]
    return MultiVideo(
        joining=joining, candidates=candidates, notes=notes, total=total, answer=answer,
        others=others,
    )  # fmt: skip


def _candidate(member: Member) -> Candidate:
    index, (start_s, end_s) = member.index, member.span
    return Candidate(
        video=member.video, start_s=start_s, end_s=min(end_s, 1e12), key=index.key,
        is_partial=not (index.is_stream or index.is_whole),
    )  # fmt: skip


def _in_question(
    turn: Turn, planned: Planned, members: list[Member], notes: list[str]
) -> list[Member]:
    """The video that a follow-up refers to, or those that were recording at the hour named."""
    if turn.cited and (same := [m for m in members if m.video == turn.cited.video]):
        followed = turn.relation != "during" or turn.cited.track == "frames"
        if followed and planned.joining == "first":
            return same
    if planned.plan.source != "seen" and planned.plan.goal == "fact":
        return members  # "What is due at 5 pm?" may be said at any hour
    covering = []
    for member in (m for m in members if not m.index.is_stream):
        phrase = named_hour(turn.question, member.index.end_s)
        started = start_of(member.video) if phrase else None
        if phrase and started is not None and part_named(phrase, started, member.index.end_s):
            covering.append(member)
    kept = [m for m in members if m.index.is_stream] + covering if covering else members
    if len(kept) < len(members):
        notes.append(f"Only {len(kept)} of {len(members)} videos are known to cover that time.")
    return kept


def _likeliest(planned: Planned, scope: Scope, models: Models, most: int) -> list[Member]:
    plan, topic = planned.plan, "; ".join(planned.plan.queries)
    queries: dict[Kind, str] = {"words": planned.question if plan.may_be_told else topic}
    queries |= {"look": topic} if plan.source != "words" else {}
    best: dict[str, float] = {}
    for score, match in ranked(queries, scope, models, finders(models), most):
        score += PREFERRED * ((match.track == "frames") == (plan.source == "seen"))
        best[match.key] = max(score, best.get(match.key, 0.0))
    found = [m for m in scope.members if m.index.key in best]
    return sorted(found, key=lambda m: -best[m.index.key]) or scope.members[:1]


def _names(plan: Plan, question: str, scope: Scope, models: Models) -> Answer:
    """The videos that have the topic, each with its best moment."""
    topic = " ".join(plan.queries) or question
    found = sure = videos_with(topic, plan.source, scope, models)
    if not sure and plan.source != "either":  # it may be said where it was thought to be shown
        found = videos_with(topic, "either", replace(scope, notes=[]), models)
    indexes = {member.index.key: member.index for member in scope.members}
    citations = [
        citation
        for score, match in found
        for citation in cite([as_evidence(match, score)], match.video, indexes[match.key])
    ]
    names = short_names([member.video for member in scope.members])
    listed = ", ".join(names[citation.video] for citation in citations)
    if sure:
        return Answer(text=listed, found=True, citations=citations)
    if found:
        text = f"Not sure. The closest moments are in {listed}."
        return Answer(text=text, found=False, status="unsure", citations=citations)
    return Answer(text="It was found in none of the videos.", found=False)


def joined(several: MultiVideo, answers: Sequence[Answer]) -> Answer:
    if several.answer:
        return several.answer.model_copy(update={"notes": several.notes})
    names = short_names([candidate.video for candidate in several.candidates])
    named = [(names[c.video], a) for c, a in zip(several.candidates, answers, strict=False)]
    found = [(name, answer) for name, answer in named if answer.found]
    notes = several.notes + [f"{name}: {note}" for name, answer in named for note in answer.notes]
    best = min(answers, key=lambda answer: _BEST_FIRST.index(answer.status))
    if several.joining == "first" and not best.found and len(answers) < several.total:
        notes.append(
            f"Of {several.total} videos, only the likeliest {len(answers)} were read. "
            "Name a video to ask it."
        )
    if not found or several.joining == "first":
        return best.model_copy(update={"notes": notes})
    if unsure := [name for name, answer in named if answer.status == "unsure"]:
        notes.append(f"These gave no sure answer, and are left out: {', '.join(unsure)}.")
    match several.joining:
        case "sum":
            text = str(sum(number(answer.text) or 0 for _, answer in found))
        case "items":
            text = "; ".join(
                dict.fromkeys(i for _, answer in found for i in answer.text.split("; "))
            )
        case _:
            text = "\n".join(f"{name}: {answer.text}" for name, answer in found)
    citations = [citation for _, answer in found for citation in answer.citations]
    claims = claims_in(text, citations)
    return Answer(
        text=text, found=True, status=best.status, citations=citations, notes=notes, claims=claims
    )


def short_names(videos: Sequence[str]) -> dict[str, str]:
    """Each file's name, or its path where two have the same."""
    counts = Counter(PurePath(video).name for video in videos)
    return {v: PurePath(v).name if counts[PurePath(v).name] == 1 else v for v in videos}


def joining_of(turn: Turn, planned: Planned) -> Joining:
    """What to do with the videos' answers."""
    plan = planned.plan
    if turn.options or turn.relation in ("before", "after"):
        return "first"
    if plan.operation == "which_video":
        return "names"
    if plan.goal in ("occurrences", "individuals") and not plan.may_be_told:
        return "sum"
    return "items" if plan.goal == "list" else "each" if plan.goal == "scene" else "first"
