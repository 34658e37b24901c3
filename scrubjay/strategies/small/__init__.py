"""Small local models share the work: each does only what it is good at."""

from dataclasses import dataclass

from scrubjay.algorithms.fusion import within_budget
from scrubjay.evidence import Evidence
from scrubjay.models.registry import Models
from scrubjay.plan import Plan
from scrubjay.question import Turn
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.follow_ups import Memory, standing_alone
from scrubjay.strategies.planning import with_what_it_implies
from scrubjay.strategies.small.choosing import settled
from scrubjay.strategies.small.looking import with_few_frames
from scrubjay.strategies.small.operations import worked_out
from scrubjay.strategies.small.reading import read
from scrubjay.strategies.small.summary import summary


@dataclass(frozen=True)
class Small:
    models: Models

    def follow_up(self, turn: Turn, memories: list[Memory]) -> Turn:
        # A small model copies earlier answers, so it sees ours only when they are needed.
        alone = turn.model_copy(update={"history": []}) if memories[0] else turn
        return standing_alone(turn, memories, self.models) or alone

    def complete(self, plan: Plan, question: str, tools: list[str]) -> Plan:
        return with_what_it_implies(plan, question)

    def fit(self, evidence: list[Evidence], plan: Plan) -> list[Evidence]:
        if plan.look in ("all", "coverage"):  # no model is given all of these at once
            return evidence
        return within_budget(evidence, self.models.settings.method.text_tokens)

    def answer(self, case: Case) -> Reply | None:
        if case.chapters and not case.options and case.plan.goal != "list":
            return settled(case, summary(case))
        reply = worked_out(case) or read(case) or with_few_frames(case)
        return settled(case, reply or Reply(found=False))
