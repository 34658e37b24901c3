"""The two halves of the loop: the model's round, and taking a step that it asked for."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from scrubjay.errors import InputError, LimitError, ReplyError, ScrubjayError
from scrubjay.evidence import Step
from scrubjay.models import meter
from scrubjay.models.roles import Called, Caller, Prompt
from scrubjay.prompts import render
from scrubjay.question import Finding, Trail, Turn
from scrubjay.strategies.agent.actions import Actions, Outcome
from scrubjay.strategies.agent.briefing import Briefer, Briefing, is_picture, picture_of
from scrubjay.strategies.agent.budget import REPLY_TOKENS, Budget
from scrubjay.strategies.agent.reading import steps_in, written_in

logger = logging.getLogger("scrubjay")

EYES_TOKENS = 64
TIGHT_CONTEXT = 8192


def think(trail: Trail, actions: Actions, turn: Turn, notes: Sequence[str]) -> Trail:
    """One reply: steps to be taken, an answer, or an answer that is sent back once."""
    trail, models = trail.model_copy(deep=True), actions.models
    while True:
        budget = Budget.of(models)
        if not budget.max_images:
            _describe(trail, actions)
        briefing = Briefer(trail, actions, budget, turn, notes).briefing()
        try:
            reply = _reply(models.leader, briefing, models.name(models.leading_role))
            break
        except LimitError:
            if Budget.of(models) == budget:
                raise
    for place in briefing.shown:
        trail.findings[place].was_shown = True
    if len(briefing.shown) < len(trail.findings) and budget.context_tokens < TIGHT_CONTEXT:
        meter.note(
            f"The model has {budget.context_tokens:,} tokens of context, so it was shown only some "
            "of the evidence. For Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768."
        )
    may_go_on, steps = trail.rounds < budget.steps, steps_in(reply)
    trail.rounds, trail.shown_steps = trail.rounds + 1, len(trail.steps)
    if may_go_on and steps:
        done = [(step.action, step.arguments) for step in trail.steps]
        if all(done.count((step.action, step.arguments)) > 1 for step in steps):
            trail.rounds = budget.steps  # it is going round in circles
        trail.steps += steps
    elif may_go_on and not reply.is_cut and (fault := _fault(trail, reply.text, turn.options)):
        trail.steps.append(Step(action="answer", thought=reply.text, result=fault))
    else:
        trail.reply, trail.is_cut = reply.text or "(calls)", reply.is_cut or bool(steps)
    return trail


def take_step(trail: Trail, number: int, actions: Actions, passing: type[Exception]) -> Trail:
    """`number` counts from 1. A mistake is the step's result, so that the model can mend it."""
    trail = trail.model_copy(deep=True)
    step, budget = trail.steps[number - 1], Budget.of(actions.models)
    left = _frames_for(trail, number, budget)
    try:
        outcome = replace(actions, frames_left=left).run(step.action, step.arguments)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc'][:1]))}: {e['msg']}" for e in error.errors())
        outcome = Outcome([], f"Those arguments cannot be used. {'; '.join(faults)[:300]}.")
    except InputError as error:
        outcome = Outcome([], str(error))
    except (ScrubjayError, passing):
        raise
    except Exception as error:  # a tool may raise anything
        logger.debug("The step %s failed", step.action, exc_info=True)
        outcome = Outcome([], f"It failed: {type(error).__name__}: {str(error)[:200]}")
        meter.note(f"The {step.action} tool could not be consulted. {outcome.remark}")
    known = {_identity(finding): finding for finding in trail.findings}
    count, frames = 0, left
    for finding in outcome.findings:
        if _identity(finding) not in known:
            if is_picture(finding.evidence) and (frames := frames - 1) < 0:
                continue
            trail.findings.append(known.setdefault(_identity(finding), finding))
        known[_identity(finding)].step, count = number, count + 1
    found = f"Found {count}." if count else "" if outcome.remark else "Nothing was found."
    step.result = f"{found} {outcome.remark}".strip()
    return trail


def _frames_for(trail: Trail, number: int, budget: Budget) -> int:
    """A step's share, so that all that one round finds is shown in the next."""
    frames = [finding for finding in trail.findings if is_picture(finding.evidence)]
    unseen = sum(frame.step > trail.shown_steps for frame in frames)
    sharing = 1 + sum(step.action == "look" for step in trail.steps[number:])
    return min(budget.frames - len(frames), (budget.one_round - unseen) // sharing)


def _reply(leader: Any, briefing: Briefing, name: str) -> Called:
    before = meter.reading().usage.calls
    if isinstance(leader, Caller):
        reply = leader.call(briefing.prompt, briefing.tools, REPLY_TOKENS)
    else:
        reply = Called(leader.generate(briefing.prompt, REPLY_TOKENS))
    if meter.reading().usage.calls == before:  # it is the user's own object
        meter.spend(0, 0)
    if not (reply.text.strip() or reply.calls):
        raise ReplyError(f"The model {name} gave no reply.")
    return reply


def _describe(trail: Trail, actions: Actions) -> None:
    """Gives each frame words, by the vision model, for a leader that reads only text."""
    for finding in trail.findings:
        item = finding.evidence
        if is_picture(item) and not item.text and (picture := picture_of(item)):
            prompt: Prompt = [picture, render("eyes", ask=finding.ask)]
            with meter.metered():  # they are not the leader's calls
                finding.evidence = item.but(
                    text=actions.models.vision.generate(prompt, EYES_TOKENS)
                )


def _fault(trail: Trail, reply: str, options: Sequence[str]) -> str:
    if any(step.action == "answer" for step in trail.steps):
        return ""
    shown = {place for place, finding in enumerate(trail.findings) if finding.was_shown}
    written = written_in(reply, options, shown)
    if written.declines:
        return ""
    if options and written.option is None:
        return "That answer names no option. Begin it with the letter."
    return "" if written.places else "That answer names no evidence. Add its numbers, as in [E1]."


def _identity(finding: Finding) -> tuple[object, ...]:
    item = finding.evidence
    content = (item.frame_uri, finding.ask) if is_picture(item) else (item.text, *item.boxes)
    return finding.video, item.track, item.start_s, *content
