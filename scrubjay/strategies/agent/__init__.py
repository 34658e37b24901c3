"""A capable model leads: from the fused evidence on, it searches, reads and looks, in a loop."""

from dataclasses import dataclass

from scrubjay.evidence import CHAPTERS, Evidence
from scrubjay.method import Method
from scrubjay.models.registry import Models
from scrubjay.plan import Plan
from scrubjay.question import Turn
from scrubjay.strategies.agent.concluding import concluded
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.follow_ups import Memory, standing_alone
from scrubjay.strategies.planning import with_what_it_implies

FIRST_FRAMES = 4


def led_method(method: Method) -> Method:
    """The tools only find the model a start, so they spend none of its calls on second looks."""
    return method.model_copy(update={"second_look": False, "frames": method.frames or FIRST_FRAMES})


@dataclass(frozen=True)
class Agent:
    models: Models
    is_led = True

    def follow_up(self, turn: Turn, memories: list[Memory]) -> Turn:
        """The tools get the parser's reading. The model gets the turns, with what each cited."""
        history = [
            (asked, f"{answered} (cited: {cited['clock']})" if "clock" in cited else answered)
            for (asked, answered), memory in zip(turn.history, memories[::-1], strict=True)
            for cited in [memory.get("cited") or {}]
        ]
        alone = standing_alone(turn, memories, self.models, rewrites=False) or turn
        return alone.model_copy(update={"history": history})

    def complete(self, plan: Plan, question: str, tools: list[str]) -> Plan:
        """The model is always told the chapters, so it is not asked to write them first."""
        plan = with_what_it_implies(plan, question)
        requests = [request for request in plan.requests if request.tool != CHAPTERS]
        return plan.model_copy(update={"requests": requests})

    def fit(self, evidence: list[Evidence], plan: Plan) -> list[Evidence]:
        """Each prompt is fitted to the model's context as it is made."""
        return evidence

    def answer(self, case: Case) -> Reply:
        assert case.trail is not None
        return concluded(case, case.trail)
