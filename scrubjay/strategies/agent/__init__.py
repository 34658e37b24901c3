"""A capable vision model reads all the evidence in one prompt."""

from dataclasses import dataclass

from scrubjay.algorithms.fusion import within_budget
from scrubjay.evidence import Evidence
from scrubjay.models.registry import Models
from scrubjay.plan import Plan
from scrubjay.question import Turn
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.follow_ups import Memory, standing_alone
from scrubjay.strategies.planning import with_what_it_implies
from scrubjay.strategies.prompting import with_everything
from scrubjay.strategies.small.choosing import settled
from scrubjay.strategies.small.operations import worked_out


@dataclass(frozen=True)
class Agent:
    models: Models

    def follow_up(self, turn: Turn, memories: list[Memory]) -> Turn:
        return standing_alone(turn, memories, self.models) or turn

    def complete(self, plan: Plan, question: str, tools: list[str]) -> Plan:
        return with_what_it_implies(plan, question)

    def fit(self, evidence: list[Evidence], plan: Plan) -> list[Evidence]:
        if plan.look == "all":
            return evidence
        method = self.models.settings.method
        if plan.look in ("best", "first", "last"):  # the spare frames serve a small model's checks
            most = method.frames or self.models.profile.frames
            evidence = [item for item in evidence if item.rank < most]
        return within_budget(evidence, method.text_tokens)

    def answer(self, case: Case) -> Reply | None:
        reply = worked_out(case) or (with_everything(case) if case.evidence else Reply(found=False))
        return settled(case, reply)
