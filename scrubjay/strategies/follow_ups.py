"""Making a question that leans on earlier turns stand alone."""

from typing import Any

from scrubjay.evidence import Citation
from scrubjay.language.references import Resolved, relation_of, resolve
from scrubjay.models.registry import Models
from scrubjay.prompts import render
from scrubjay.question import Turn
from scrubjay.text import printable, terms

MAX_REWRITE_TOKENS = 96

Memory = dict[str, Any]  # what an answer's message carries; empty for one that is not ours


def standing_alone(
    turn: Turn, memories: list[Memory], models: Models, *, rewrites: bool
) -> Turn | None:
    """None if it does already. With `rewrites`, the text model words it."""
    question, relation = _resolved(turn, models, memories[0].get("found", True), rewrites)
    if (question, relation) == (turn.question, None):
        return None
    moves = relation in ("before", "after")  # which it can do past a turn that found nothing
    cited = next((m["cited"] for m in memories[: None if moves else 1] if m.get("cited")), None)
    if not (cited and relation):
        return turn if moves else turn.model_copy(update={"question": question})
    follows = {"question": question, "relation": relation, "cited": Citation(**cited)}
    return turn.model_copy(update=follows)


def _resolved(turn: Turn, models: Models, found: bool, rewrites: bool) -> Resolved:
    asked, answered = turn.history[-1]
    resolved = resolve(turn.question, asked, answered if found else "", models.parser)
    if not rewrites or relation_of(models.parser.parse(turn.question)):
        return resolved
    prompt = render("follow_up", history=turn.history, question=turn.question)
    written = " ".join(printable(models.text.generate([prompt], MAX_REWRITE_TOKENS)).split())
    return resolved._replace(question=written) if terms(written) else resolved
