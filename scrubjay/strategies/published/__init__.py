"""Video-RAG, QSVideo, StreamRAG and the plain baselines: every part runs, and then one prompt."""

from dataclasses import dataclass

from scrubjay.algorithms.fusion import within_budget
from scrubjay.evidence import Evidence
from scrubjay.language.nouns import noun
from scrubjay.models.registry import Models
from scrubjay.plan import Plan
from scrubjay.question import Turn
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.follow_ups import Memory
from scrubjay.strategies.planning import requesting
from scrubjay.strategies.prompting import with_everything


@dataclass(frozen=True)
class Published:
    models: Models

    def follow_up(self, turn: Turn, memories: list[Memory]) -> Turn:
        """The model is only shown the history."""
        return turn

    def complete(self, plan: Plan, question: str, tools: list[str]) -> Plan:
        """One query, which leaves out the options."""
        single = plan.goal == "fact" and plan.when.kind == "any"
        queries = plan.queries[:1] if single else [question]
        plain: dict[str, object] = {"goal": "fact", "look": "best", "queries": queries}
        if not plan.objects and plan.source != "words" and (thing := noun(queries[0])):
            plain |= {"objects": [thing], "facts": ["location"]}
        return requesting(plan.model_copy(update=plain), tools, question)

    def fit(self, evidence: list[Evidence], plan: Plan) -> list[Evidence]:
        return within_budget(evidence, self.models.settings.method.text_tokens)

    def answer(self, case: Case) -> Reply:
        return with_everything(case)
