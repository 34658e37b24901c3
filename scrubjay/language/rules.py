"""A planner that needs no model, for text models too small to write a plan.

It reads the grammar of an English question. Any other question gets the plain plan: search
every track for the question as it stands.
"""

import re
from collections.abc import Sequence

from scrubjay.language import cues
from scrubjay.language.nouns import to_detect
from scrubjay.language.options import listed, number, sequences
from scrubjay.language.time_phrases import split_time
from scrubjay.plan import Axis, Goal, Look, Plan, Request, Source, When
from scrubjay.text import keywords


def plan_by_rules(
    question: str, options: Sequence[str], tools: Sequence[str], *, live: bool, wall: bool = False
) -> Plan:
    when, rest = split_time(question, live=live, wall=wall)
    goal, queries = _goal(question, rest, options, ever=not live and when.kind == "any")
    look = _look(rest, goal)
    if goal in ("order", "absent") and when.kind not in ("clock", "wall"):
        when = When()
    elif when.kind == "during" and not when.said and goal != "scene":
        # "When the camera zooms out, what is…" describes the moment; it does not narrow the search.
        when, rest, queries = When(), question, [f"{when.anchor} {queries[0]}"]
    elif when.kind == "any" and (goal, look) == ("scene", "best"):
        when, look = (When(kind="now"), look) if live else (when, "coverage")
    source = _source(rest, goal)
    detects = goal in ("fact", "individuals")
    objects, facts = to_detect(rest, options, motion=look == "motion") if detects else ([], [])

    # "Why did it shut after the storm?" is answered by words that mention the storm.
    asked = question if when.anchor and when.kind != "wall" and not when.said else rest
    words, looks = _without(asked, cues.ATTRIBUTION), source != "words"
    requests = {
        "asr": (source != "seen" or goal == "fact") and words,
        "ocr": (source == "either" or goal in ("fact", "list")) and words,
        "captioner": looks and goal == "fact" and words,
        "ranker": looks and "; ".join(queries),
        "windows": looks and question,
        "chapters": look == "coverage" and question,
        "detect": looks and ", ".join(objects),
    }
    return Plan(
        queries=queries,
        goal=goal,
        look=look,
        source=source,
        when=when,
        requests=[
            Request(tool=tool, request=request)
            for tool in tools
            if (request := requests.get(tool, question))
        ],
        objects=objects,
        facts=facts,
        urgency=_urgency(question, when, goal) if live else 0.0,
        **_axes(_subject(rest), moving=look == "motion"),
    )


def _without(text: str, *patterns: re.Pattern[str]) -> str:
    for pattern in patterns:
        text = pattern.sub(" ", text)
    return " ".join(text.split()).replace(" ?", "?").strip(" ,") or "?"


def _subject(question: str) -> str:
    """What a frame that answers the question would show."""
    clauses = re.split(r"(?<=[,.]) (?=(?:what|which|who|where|how)\b)", question, flags=re.I)
    text = " ".join(cues.ASKING.sub("", clause) for clause in clauses)
    if cues.TIMES.search(question):
        quoted, counted = cues.QUOTED.search(question), cues.TIMES.split(question)[-1]
        text = quoted[1] if quoted else re.sub(rf"^ (?:{cues.AUXILIARY}|of|for)\b", "", counted)
    subject = _without(text, cues.IN_ALL, cues.LAST, cues.FIRST, cues.SHOWING, cues.FRAMING)
    return subject.strip(" ?.,") or question


def _topic(subject: str) -> str:
    """Of "she mentions the budget" or "the budget is mentioned", the budget."""
    before, *after = cues.SAID.split(subject)
    return "".join(after[-1:]).strip() or before.strip() or subject


def _goal(
    question: str, rest: str, options: Sequence[str], *, ever: bool
) -> tuple[Goal, list[str]]:
    """What is wanted, and the queries. `rest` is the question less the time that it names."""
    subject, bare, plain = (
        _subject(rest),
        cues.names_nothing(rest),
        _without(rest, cues.ATTRIBUTION),
    )
    if ordered := sequences(question, options):
        return "order", ordered[0]
    if cues.ORDER.search(question) and (items := _items(question) or list(options) * bare):
        return "order", items
    if not options and (listing := cues.LISTING.match(rest)) and not cues.WHOLE.search(rest):
        return "list", [_kind(listing["kind"] or listing["told"])]
    if options and cues.ABSENT.search(rest):
        return "absent", list(options)
    if cues.TIMES.search(rest):
        return "occurrences", [_topic(subject)]
    if cues.HOW_MANY.search(rest) and cues.IN_ALL.search(rest) and not cues.TOLD.search(rest):
        return "individuals", [subject]
    if options and bare and cues.PRESENT.search(rest) and rest == question:
        return ("present", list(options)) if ever or cues.PAST.search(rest) else ("scene", [])
    if bare or cues.WHOLE.search(rest) or _asks_what_is_unusual(rest):
        return "scene", []
    in_the_video = cues.SHOWING.search(plain) or cues.SAID.search(plain) or "picture" in plain
    if cues.WHEN.search(plain) and in_the_video and None not in map(number, options):
        return "time", [_topic(subject)]
    return "fact", [subject]


def _kind(phrase: str) -> str:
    """Of "the cities that she mentions", the cities."""
    phrase = _without(phrase, cues.FRAMING, cues.SHOWING)
    head = re.split(r" (?:that|which|who|he|she|they|we|the|named|listed)\b", phrase)[0]
    return cues.SAID.split(head)[0].strip(" ?.") or phrase


def _asks_what_is_unusual(question: str) -> bool:
    others = _without(question, cues.UNUSUAL)
    return bool(cues.UNUSUAL.search(question)) and cues.names_nothing(others, cues.ABOUT_ANYTHING)


def _look(question: str, goal: Goal) -> Look:
    ways: dict[Look, object] = {
        "all": goal in ("occurrences", "individuals", "list"),
        "unusual": goal == "scene" and cues.UNUSUAL.search(question),
        "coverage": goal == "scene" and cues.WHOLE.search(question),
        "last": goal in ("fact", "time") and cues.LAST.search(question),
        "first": goal in ("fact", "time") and cues.FIRST.search(question),
        "motion": goal == "fact" and cues.MOTION.search(question),
    }
    return next((way for way, applies in ways.items() if applies), "best")


def _items(question: str) -> list[str]:
    """The events that an open question lists: "Which comes first, the cat or the dog?"."""
    lead, *rest = re.split(r"[:?,](?=\s*\S)", question, maxsplit=1)
    if rest and cues.ORDER.search(lead) and cues.names_nothing(lead, cues.ABOUT_ORDER):
        items = listed(rest[0])
    elif inline := re.match(rf"in wh\w+ \w+ {cues.AUXILIARY}(?: we see)? (.+)", question, re.I):
        items = listed(_without(inline[1], cues.SHOWING, cues.FRAMING))
    else:
        items = []
    return items if len(items) > 1 else []


def _source(question: str, goal: Goal) -> Source:
    if goal == "scene":
        return "words" if cues.ABOUT_HEARING & set(keywords(question)) else "seen"
    if goal == "fact":
        seen, told = (bool(cue.search(question)) for cue in (cues.SEEN, cues.TOLD))
        return "either" if seen == told else "seen" if seen else "words"
    if cues.SAID.search(question):
        return "words"
    # "How many times did she win?" may be told, where "…does she appear?" must be seen.
    return "seen" if cues.SHOWING.search(question) or goal == "order" else "either"


def _axes(subject: str, *, moving: bool) -> dict[str, Axis]:
    place, action = cues.PLACE.search(subject), cues.ACTING.search(subject)
    thing = subject[: place.start()].strip() if place else subject
    return {
        "object": Axis(phrase=thing, weight=4) if keywords(thing) else Axis(),
        "action": Axis(phrase=subject[: action.end()], weight=3 + moving) if action else Axis(),
        "location": Axis(phrase=place[0], weight=3) if place else Axis(),
    }


def _urgency(question: str, when: When, goal: Goal) -> float:
    if when.kind != "any":
        return float(when.kind == "now")
    if goal != "fact" or cues.PAST.search(question):
        return 0.1
    return 0.8 if cues.POINTING.search(question) else 0.5
