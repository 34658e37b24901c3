"""Small local models share the work: each does only what it is good at."""

from dataclasses import dataclass, replace

from scrubjay.algorithms.fusion import within_budget
from scrubjay.evidence import Evidence
from scrubjay.models.registry import Models
from scrubjay.plan import Plan
from scrubjay.question import Turn
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.follow_ups import Memory, standing_alone
from scrubjay.strategies.planning import with_what_it_implies
from scrubjay.strategies.small.choosing import settled
from scrubjay.strategies.small.happening import account, is_an_account
from scrubjay.strategies.small.language import language
from scrubjay.strategies.small.looking import with_few_frames
from scrubjay.strategies.small.operations import worked_out
from scrubjay.strategies.small.senses import of_alerts, of_sound
from scrubjay.strategies.small.sighted import from_sightings
from scrubjay.strategies.small.summary import summary
from scrubjay.strategies.small.words import from_words
from scrubjay.tools.sightings.reading import SIGHTINGS


@dataclass(frozen=True)
class Small:
    models: Models
    is_led = False

    def follow_up(self, turn: Turn, memories: list[Memory]) -> Turn:
        # A small model copies earlier answers, so it sees ours only when they are needed.
        alone = turn.model_copy(update={"history": []}) if memories[0] else turn
        rewrites = self.models.card("text").capable
        return standing_alone(turn, memories, self.models, rewrites=rewrites) or alone

    def complete(self, plan: Plan, question: str, tools: list[str]) -> Plan:
        return with_what_it_implies(plan, question)

    def fit(self, evidence: list[Evidence], plan: Plan) -> list[Evidence]:
        if plan.look in ("all", "coverage"):  # no model is given all of these at once
            return evidence
        return within_budget(evidence, self.models.settings.method.text_tokens)

    def answer(self, case: Case) -> Reply | None:
        return settled(case, _reply(case) or Reply(found=False))


def _reply(case: Case) -> Reply | None:
    plan = case.plan
    if plan.operation == "language":
        return language(case)
    if reply := of_alerts(case) or from_sightings(case):
        return reply
    case = replace(case, evidence=[e for e in case.evidence if e.track != SIGHTINGS])
    if plan.source == "words" and not (case.options or case.view.latest("speech") or case.words):
        plan = plan.model_copy(update={"source": "seen"})  # it has no words to be about
        case = replace(case, plan=plan)
    if is_an_account(case):
        return account(case)
    if plan.goal == "scene":
        whole = plan.operation == "summary" and not case.options
        return summary(case) if whole or plan.source == "words" else with_few_frames(case)
    if reply := worked_out(case) or from_words(case) or of_sound(case):
        return reply
    # A small vision model would make up a reason or an opinion that the words do not give.
    if plan.source == "words":
        return with_few_frames(case) if plan.operation == "fact" or case.options else None
    if (seen := with_few_frames(case)) or case.options:
        return seen
    # The question may only have sounded as if it were about the picture.
    return from_words(replace(case, plan=plan.model_copy(update={"source": "words"})))
