"""Video-RAG, QSVideo, StreamRAG and the plain baselines: every part runs, and then one prompt."""

from dataclasses import dataclass, replace
from itertools import takewhile, zip_longest

from scrubjay.algorithms.fusion import within_budget
from scrubjay.evidence import Evidence
from scrubjay.language.nouns import bare
from scrubjay.models.registry import Models
from scrubjay.plan import Plan
from scrubjay.question import Turn
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.follow_ups import Memory
from scrubjay.strategies.planning import requesting
from scrubjay.strategies.prompting import with_everything
from scrubjay.text import keywords


@dataclass(frozen=True)
class Published:
    models: Models
    is_led = False

    def follow_up(self, turn: Turn, memories: list[Memory]) -> Turn:
        """The model is only shown the history."""
        return turn

    def complete(self, plan: Plan, question: str, tools: list[str]) -> Plan:
        """One query, which leaves out the options."""
        if self.models.settings.method.as_typed:
            return requesting(Plan(queries=[question]), tools, question)
        single = plan.goal == "fact" and plan.when.kind == "any"
        queries = plan.queries[:1] if single and plan.queries else [question]
        plain: dict[str, object] = {"goal": "fact", "look": "best", "queries": queries}
        if not plan.objects and plan.source != "words" and (thing := self._thing_in(question)):
            plain |= {"objects": [thing], "facts": ["location"]}
        return requesting(plan.model_copy(update=plain), tools, question)

    def fit(self, evidence: list[Evidence], plan: Plan) -> list[Evidence]:
        method = self.models.settings.method
        if not method.ranks_frames:
            evidence = [item if item.frame_s is None else _unranked(item) for item in evidence]
        if method.selection == "top":
            count, best = method.frames or self.models.profile.frames, _best_first(evidence)
            evidence = [item for item in best if item.frame_s is not None][:count]
            evidence += [item for item in best if item.frame_s is None][:count]
        return within_budget(evidence, method.text_tokens)

    def _thing_in(self, question: str) -> str:
        parse = self.models.parser.parse(question)
        phrase = parse.first("object") or parse.first("topic") or parse.first("subject")
        return " ".join(takewhile(keywords, bare(phrase).split()))

    def answer(self, case: Case) -> Reply:
        reply = with_everything(case)
        return replace(reply, used=_in_citing_order(list(reply.used)))


def _unranked(frame: Evidence) -> Evidence:
    """A frame that was chosen by its time is only as relevant as what was detected in it."""
    return frame.but(score=max((box.score for box in frame.boxes), default=0.0))


def _best_first(evidence: list[Evidence]) -> list[Evidence]:
    return sorted(evidence, key=lambda item: -item.score)


def _in_citing_order(evidence: list[Evidence]) -> list[Evidence]:
    """Tracks take turns, as their scores are on different scales. What has no score comes last."""
    by_track: dict[str, dict[float, Evidence]] = {}
    for item in _best_first([item for item in evidence if item.score > 0]):
        by_track.setdefault(item.track, {}).setdefault(item.start_s, item)
    turns = zip_longest(*(track.values() for track in by_track.values()))
    ranked = [item for turn in turns for item in turn if item is not None]
    return ranked + [item for item in evidence if item.score <= 0]
