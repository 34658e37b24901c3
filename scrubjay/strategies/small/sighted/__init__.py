"""Answers from a fixed camera's sightings, by what the question asks of them."""

from dataclasses import replace

from scrubjay.evidence import Evidence
from scrubjay.language.movers import GARMENTS, Movers, movers_in, needs_sightings, without_place
from scrubjay.language.nouns import counted
from scrubjay.language.options import number
from scrubjay.language.restating import without_context
from scrubjay.language.times import split_time
from scrubjay.prompts import render
from scrubjay.records import Span
from scrubjay.strategies.case import Case, Reply
from scrubjay.strategies.prompting import written
from scrubjay.strategies.small.happening import is_so
from scrubjay.strategies.small.sighted import telling
from scrubjay.strategies.small.sighted.selecting import (
    active,
    is_shown_to_be,
    matching,
    nearby,
    running,
)
from scrubjay.strategies.small.sighted.telling import at_once, cited
from scrubjay.strategies.small.words import told_count
from scrubjay.tooling.english import in_english
from scrubjay.tools.sightings.fixed import is_still
from scrubjay.tools.sightings.looks import colour_of
from scrubjay.tools.sightings.reading import SIGHTINGS, Sighting, sightings_in
from scrubjay.tools.sightings.zones import within, zone_named

MOMENT_S = 6.5  # a span no longer than this is one moment
MAX_LOOKED_AT = 8  # sightings, by the vision model
WHOLE_VIEW = "This is for the camera's whole view. To ask about a part of it, name a zone."
_ANYONE = {"anyone", "anybody", "someone", "somebody"}
_MOVING = {"comes", "passes", "leaves"}


def from_sightings(case: Case) -> Reply | None:
    """None if the camera was not tracked, or the question is about something else."""
    asked, plan = case.asked, case.plan
    is_numbered = plan.operation == "count" and None not in map(number, case.options)
    if not any(e.track == SIGHTINGS for e in case.evidence) or (case.options and not is_numbered):
        return None
    question = in_english(asked.question, case.models) or ""
    text = split_time(question, live=asked.live, wall=asked.origin is not None)[1]
    text, zone = zone_named(text, asked.video, case.models.settings)
    if not needs_sightings(text, plan.operation):
        return None
    if plan.goal == "individuals" and plan.may_be_told and (stated := told_count(case)):
        return stated
    if plan.when.kind in ("before", "after") and plan.when.anchor:
        return _beside(case, movers_in(text.replace(plan.when.anchor, "")))
    span = case.span
    if plan.when.kind == "now" or plan.when.start_s == plan.when.end_s > 0:
        time_s = asked.now_s - 0.5 if plan.when.kind == "now" else sum(span) / 2
        span = Span(time_s - 0.5, time_s + 0.5)
    sightings = sightings_in(case.view, case.models, span)
    if zone:
        sightings = [part for s in sightings if (part := within(s, zone, span))]
    subject = " ".join(plan.queries) if question == asked.question else ""
    asked = asked.model_copy(update={"question": without_context(question)})
    case = replace(case, span=span, asked=asked)
    movers = movers_in(without_place(text), subject)
    if movers.rest != movers_in(text, subject).rest:
        case.notes.append(WHOLE_VIEW)
    return _answer(case, movers, sightings)


def _answer(case: Case, movers: Movers, everything: list[Sighting]) -> Reply | None:
    operation, senses = case.plan.operation, movers.senses
    found = matching(case, movers, everything)
    if not found and movers.noun in _ANYONE and (movers.rest or "stops" in senses):
        found = [sighting for sighting in everything if sighting.is_vehicle]  # their drivers
        found = nearby(case, active(found))
    found = running(found) if "runs" in senses else found
    if movers.qualifier:
        thing = f"a {movers.qualifier} {movers.noun}"
        found = _shown_to_be(case, found, thing)
    moving = nearby(case, active(found))
    if "quiet" in senses and operation != "yes_no":
        return telling.quiet(case, moving)
    if "quiet" in senses:
        return cited("No.", moving) if moving else _nothing(case, "Yes.")
    if operation == "yes_no":
        return _yes_no(case, movers, found, moving)
    if operation == "count":
        return _count(case, movers, found, moving)
    if operation in ("list", "order") and moving:
        return telling.account(case, moving)
    if not movers.labels and "happens" in senses:
        return _happened(case, moving)
    if not found:
        is_sure = movers.sort or movers.colour or movers.qualifier or senses & _MOVING
        return Reply(found=False) if is_sure else None
    return _of_those(case, movers, moving or active(found) or found)


def _of_those(case: Case, movers: Movers, found: list[Sighting]) -> Reply | None:
    senses, operation = movers.senses, "when" if case.asks_when else case.plan.operation
    if movers.ordinal is not None:
        found = sorted(found, key=lambda sighting: telling.moment_s(sighting, movers))
        if not (found := found[movers.ordinal :][:1]):
            return Reply(found=False)
    if "longest" in case.asked.question.lower():
        return _who(case, max(found, key=lambda sighting: sighting.length_s))
    if not movers.rest and "way" in senses:
        return telling.ways(movers, found)
    if "together" in senses:
        time_s, crowd = at_once(found, case.span)
        return cited(f"At {case.asked.clock(time_s)}, with {len(crowd)} in view", crowd)
    is_stay = operation == "duration" or "how long" in case.asked.question.lower()
    if (is_stay or operation == "when") and "colour" not in senses:
        if movers.rest:
            thing = f"a {found[0].name} {' '.join(movers.rest)}"
            found = _shown_to_be(case, found, thing)
        if not found:
            return None
        return telling.stays(case, found) if is_stay else telling.when(case, movers, found)
    if movers.noun == "who" and not movers.rest:
        return _who(case, found[0]) if len(found) == 1 else telling.account(case, found)
    if movers.ordinal is None and not (movers.sort or movers.colour or found[0].is_vehicle):
        return None
    if len(found) > 1 and not movers.colour and (not movers.sort or not found[0].is_vehicle):
        return None
    one = max(found, key=lambda sighting: sighting.size)
    if "colour" in senses and one.is_vehicle:
        text = one.colour.capitalize()
    elif "colour" in senses and one.name == "person" and set(movers.rest) <= GARMENTS:
        garment = next((word for word in movers.rest if word != "wearing"), "clothes")
        text = colour_of(one.label, one.vector, case.models, garment).capitalize()
    else:
        ask = render(
            "question",
            history=[],
            question=case.asked.question,
            multiple_choice=False,
            may_decline=False,
        )
        text = written(case, [one.crop, ask], brief=True).rstrip(".")
    return cited(f"{text}, at {case.asked.clock(telling.moment_s(one, movers))}", [one])


def _who(case: Case, one: Sighting) -> Reply:
    look = written(case, [one.crop, render("appearance", thing=one.name)], brief=True).rstrip(".")
    return cited(f"{look}: {telling.stays(case, [one]).text}.", [one])


def _count(case: Case, movers: Movers, found: list[Sighting], moving: list[Sighting]) -> Reply:
    notes, senses, span = [], movers.senses, case.span
    is_over_time = (
        bool(senses & _MOVING)
        or (case.plan.goal, case.plan.operation) != ("fact", "count")
        or bool(movers.sort or movers.colour)
        or _is_passing_traffic(found)
    )
    if "together" in senses or not is_over_time or span.end_s - span.start_s <= MOMENT_S:
        counts = at_once(_stopped(found) if "stops" in senses else found, span)[1]
    elif "stops" in senses:
        counts = _stopped(found)
    else:
        counts = moving or found * (not senses & _MOVING)
        if distant := len(active(found)) - len(moving):
            notes.append(f"Not counted: {counted(distant, 'vehicle')} in the distance.")
    if movers.rest:
        thing = f"a {counts[0].name if counts else ''} {' '.join(movers.rest)}"
        doubted, counts = counts, _shown_to_be(case, counts, thing)
        if doubted and not counts:  # the small model misses much
            return replace(cited("", doubted[:MAX_LOOKED_AT]), found=False, status="unsure")
    reply = cited(str(len(counts)), counts, *notes) if counts else _nothing(case, "0")
    misses = [abs((number(option) or 0) - len(counts)) for option in case.options]
    return replace(reply, option=misses.index(min(misses))) if misses else reply


def _yes_no(
    case: Case, movers: Movers, found: list[Sighting], moving: list[Sighting]
) -> Reply | None:
    senses, clock = movers.senses, case.asked.clock
    if senses & _MOVING or not movers.labels:
        is_particular = movers.sort or movers.colour or movers.qualifier
        found = active(found) if is_particular else moving
    if movers.ordinal is not None:
        found = found[movers.ordinal :][:1]
    if "together" in senses or (movers.amount or 0) > 1:
        crowd = at_once(found, case.span)[1] if "together" in senses else found
        verdict = "Yes" if len(crowd) >= (movers.amount or 2) else "No"
        at_most = " at once, at most" * ("together" in senses)
        return cited(f"{verdict}: {len(crowd)}{at_most}.", crowd)
    if "stops" in senses:
        found = _stopped(found)
    elif "leaves" in senses:
        found = [sighting for sighting in found if sighting.has_left]
    elif found and movers.rest:
        best = _likeliest_first(case, found, f"a {found[0].name} {' '.join(movers.rest)}")
        return is_so(case, [sighting.as_evidence() for sighting in best])
    if not found:
        return _nothing(case, "No.")
    first, more = found[0], f", and {len(found) - 1} more" * (len(found) > 1)
    return cited(
        f"Yes: {first.description} at {clock(telling.moment_s(first, movers))}{more}.", found
    )


def _happened(case: Case, moving: list[Sighting]) -> Reply | None:
    """What those who stay throughout are doing is for the vision model to say."""
    if any(s.has_left or s.start_s > case.asked.from_s + 1 for s in moving):
        return telling.account(case, moving)
    if not moving and is_still(case.view, case.span):
        return _nothing(case, "Nothing happened: the scene stays as it is, and nobody comes.")
    return None


def _beside(case: Case, movers: Movers) -> Reply | None:
    """The one that came just after, or just before, another."""
    when, anchor = case.plan.when, movers_in(case.plan.when.anchor)
    everything = sightings_in(case.view, case.models, Span(case.asked.from_s, case.asked.now_s))
    order = sorted(nearby(case, active(everything)), key=lambda sighting: sighting.nearest_s)
    named = matching(case, anchor, order)[anchor.ordinal or 0 :]
    if movers.rest or anchor.rest or not (named and anchor.labels):
        return None
    at = order.index(named[0])
    side = order[at + 1 :] if when.kind == "after" else order[:at][::-1]
    if case.plan.operation in ("count", "yes_no"):
        return _answer(case, movers, side)
    if not (side := matching(case, movers, side)):
        return None
    text = f"{side[0].description.capitalize()}, at {case.asked.clock(side[0].nearest_s)}"
    return cited(text, [side[0], named[0]])


def _shown_to_be(case: Case, sightings: list[Sighting], thing: str) -> list[Sighting]:
    """Of many, the vision model sees only those whose crops are most like the thing."""
    likeliest = sightings
    if len(sightings) > MAX_LOOKED_AT:
        likeliest = _likeliest_first(case, sightings, thing)[:MAX_LOOKED_AT]
        case.notes.append(f"Of {len(sightings)}, the likeliest {MAX_LOOKED_AT} were looked at.")
    return [s for s in sightings if s in likeliest and is_shown_to_be(case, s, thing)]


def _likeliest_first(case: Case, sightings: list[Sighting], thing: str) -> list[Sighting]:
    [wanted] = case.models.image_embedding.embed_texts([thing])
    return sorted(sightings, key=lambda sighting: -float(sighting.vector @ wanted))


def _is_passing_traffic(sightings: list[Sighting]) -> bool:
    """How many of those there are means in all, as none is there for long."""
    return all(s.is_vehicle and s.has_moved and not s.stop for s in sightings)


def _stopped(sightings: list[Sighting]) -> list[Sighting]:
    return [sighting for sighting in sightings if sighting.stop or not sighting.has_moved]


def _nothing(case: Case, text: str) -> Reply:
    """It cites the period that was searched."""
    start_s, end_s = max(case.span.start_s, 0.0), min(case.span.end_s, case.view.now_s)
    middle_s = (start_s + end_s) / 2
    return Reply(
        text, used=[Evidence(start_s=start_s, end_s=end_s, track="frames", frame_s=middle_s)]
    )
