"""What the graph asks of a strategy."""

from typing import Protocol

from scrubjay.evidence import Evidence
from scrubjay.plan import Plan
from scrubjay.question import Turn
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.follow_ups import Memory


class Strategy(Protocol):
    @property
    def is_led(self) -> bool:
        """Whether a model thinks and acts between the fused evidence and `answer`."""

    def follow_up(self, turn: Turn, memories: list[Memory]) -> Turn:
        """The turn, able to stand without the earlier ones. `memories` has the latest first."""

    def complete(self, plan: Plan, question: str, tools: list[str]) -> Plan:
        """The plan, with all that this strategy needs the tools to do."""

    def fit(self, evidence: list[Evidence], plan: Plan) -> list[Evidence]:
        """As much of the evidence as it will read."""

    def answer(self, case: Case) -> Reply | None:
        """None asks for a second look. With options, a reply always has one."""
