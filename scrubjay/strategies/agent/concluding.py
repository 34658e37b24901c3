"""From the leading model's last word to a reply, which cites what it named and nothing else."""

from dataclasses import replace

from scrubjay.evidence import Citation, Claim
from scrubjay.index.citations import cite
from scrubjay.index.video import VideoIndex
from scrubjay.language.options import declining
from scrubjay.question import Finding, Trail
from scrubjay.strategies.agent.reading import written_in
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.citing import DOES_NOT_SAY
from scrubjay.strategies.small.options import nearest_option

CLOSEST = 3
QUOTED_CHARACTERS = 300


def concluded(case: Case, trail: Trail) -> Reply:
    shown = {place for place, finding in enumerate(trail.findings) if finding.was_shown}
    written, refusal = written_in(trail.reply or "", case.options, shown), declining(case.options)
    option = written.option
    if case.options and option is None:
        option = nearest_option(case, written.text or case.asked.question)
    if written.declines or (refusal is not None and written.option == refusal):
        text = f"{DOES_NOT_SAY} {written.text[:1].upper()}{written.text[1:]}".strip()
        return Reply(text, option if refusal is None else refusal, found=False, status="not_found")

    doubts = {
        "ran out of steps or tokens before it had answered": trail.is_cut,
        "named no option": bool(case.options) and written.option is None,
        "named no evidence": not written.places,
        "named evidence but gave no answer": not (case.options or written.text),
    }
    if doubt := next((doubt for doubt, holds in doubts.items() if holds), None):
        note = f"The model {doubt}. It wrote: {(trail.reply or '')[:QUOTED_CHARACTERS]!r}"
        closest = sorted(case.evidence, key=lambda item: -item.score)[:CLOSEST]
        unsure = Reply(option=option, used=closest, found=False, status="unsure", notes=[note])
        return unsure if closest else replace(unsure, status="not_found")

    places = written.places
    claims = [
        Claim(text=s.text.strip(), citations=[places.index(p) for p in dict.fromkeys(s.places)])
        for s in written.sentences
        if s.text.strip()
    ]
    citations = [_citation(case, trail, trail.findings[place]) for place in places]
    return Reply(written.text, option, citations=citations, claims=claims)


def _citation(case: Case, trail: Trail, finding: Finding) -> Citation:
    video = trail.videos[finding.video]
    index = VideoIndex.open(case.models.settings.home, video.key)
    return cite([finding.evidence], video.video, index)[0]
