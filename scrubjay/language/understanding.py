"""From a parsed question to its plan, for text models too small to write one.

Words and frames are searched whatever the parser says, so a misread question still gets its
best moments.
"""

from collections.abc import Sequence

from scrubjay.language.movers import needs_sightings
from scrubjay.language.nouns import bare, singular
from scrubjay.language.options import heading, listed, number, sequences
from scrubjay.language.restating import is_polar, parts_of, statement_of
from scrubjay.language.times import split_time
from scrubjay.models.parse import Parse, Parser
from scrubjay.plan import Axis, Fact, Goal, Look, Operation, Plan, Request, Source, When
from scrubjay.text import is_english, keywords, terms

SURE = 0.7  # the chance from which a label may narrow the search
VERY_SURE = 0.9

_KINDS: dict[str, tuple[Operation, Goal]] = {
    "fact": ("fact", "fact"),
    "explain": ("explain", "fact"),
    "yes_no": ("yes_no", "fact"),
    "who": ("who", "fact"),
    "topic": ("summary", "fact"),
    "language": ("language", "fact"),
    "count": ("count", "fact"),
    "duration": ("duration", "fact"),
    "summary": ("summary", "scene"),
    "narrate": ("narrate", "scene"),
    "unusual": ("narrate", "scene"),
    "list": ("list", "list"),
    "occurrences": ("count", "occurrences"),
    "individuals": ("count", "individuals"),
    "when": ("when", "time"),
    "which_video": ("which_video", "time"),
    "order": ("order", "order"),
    "absent": ("absent", "absent"),
    "present": ("absent", "present"),
}
_URGENCY = {"past": 0.1, "timeless": 0.5, "ongoing": 0.8}


def plan_by_parser(
    question: str,
    options: Sequence[str],
    tools: Sequence[str],
    parser: Parser,
    *,
    live: bool,
    wall: bool = False,
) -> Plan:
    when, rest = split_time(question, live=live, wall=wall)
    parse = parser.parse(rest)
    subject = parse.phrase("subject", without=("time", "speaker"))
    speaker = parse.first("speaker")
    items = _items(parse, question, options)
    kind = _kind(parse, subject, items, options, question)
    source = _source(parse, kind)
    if kind in ("occurrences", "when", "which_video") and not subject:
        subject, speaker = speaker, ""  # a name that stands alone is what is looked for
    if kind == "narrate":
        when = split_time(question, live=live, wall=wall, near=True)[0]
    if when.kind in ("any", "now") and kind not in ("order", "absent"):
        when = _named_time(parse, kind, source, live=live) or when
    if kind == "present" and (when.kind != "any" or (live and parse.label("tense") != "past")):
        kind = "narrate"  # the options are matched against that moment alone
    is_during = when.kind == "during" and not when.said
    if is_during and kind == "narrate" and not options and parse.label("source") == "either":
        kind, source = "explain", "either"  # "What happens when ice melts?" may be told, not shown
    if _KINDS[kind][1] == "fact" and _look(parse, kind) == "best":
        subject = _unbroken(parse, with_anchor=not when.anchor or when.kind == "wall")
    if is_during and _KINDS[kind][1] != "scene":
        # "When the camera zooms out, what is…" describes the moment; it does not narrow the search.
        when, subject = When(), f"{when.anchor} {subject}".strip()
    elif kind == "narrate" and when.kind == "any":
        when, kind = (When(kind="now"), kind) if live else (when, "summary")
    elif kind == "summary" and when.kind == "now" and terms(rest)[:1] == ["what"]:
        kind = "narrate"  # what one moment is can be told, but not summarised
    operation, goal = _KINDS[kind]
    if kind == "count" and source == "words":
        operation = "fact"

    look, subject = _look(parse, kind), _with_its_context(parse, subject) or rest or question
    if goal in ("list", "time", "occurrences"):  # these match the words themselves
        subject = _trimmed(subject)
    several = {"scene": [], "order": items, "absent": list(options), "present": list(options)}
    queries = several.get(goal, [subject])
    objects, facts = _to_detect(parse, kind, options) if source != "words" else ([], [])
    # "Why did it shut after the storm?" is answered by words that mention the storm.
    is_placed = when.said or when.kind in ("start", "end")
    words = (parse.phrase(without=("time",)) if is_placed else rest) or question
    is_tracked = needs_sightings(rest, operation) if is_english(rest) else source == "seen"
    is_tracked = is_tracked and (not options or operation == "count")
    requests = {
        "asr": words,
        "ocr": words,
        "ranker": "; ".join(queries) or question,
        "captioner": source != "words" and goal == "fact" and words,
        "chapters": question if look == "coverage" else words,
        "detect": ", ".join(objects),
        "sightings": is_tracked and question,
    }
    return Plan(
        queries=queries,
        goal=goal,
        operation=operation,
        statement=statement_of(parse) if kind == "yes_no" else "",
        speaker=speaker,
        parts=parts_of(parse) if goal == "fact" and not options else [],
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
        urgency=_urgency(parse, when, goal) if live else 0.0,
        **(_axes(parse, subject, moving=look == "motion") if len(queries) == 1 else {}),
    )


def _unbroken(parse: Parse, *, with_anchor: bool) -> str:
    """The subject, with any words that the parser skipped inside one of its clauses."""
    wanted = {"subject", "anchor"} if with_anchor else {"subject"}
    apart = ("speaker", "joint") if with_anchor else ("speaker", "joint", "time", "anchor")
    pieces: list[str] = []
    for run in parse.runs(without=apart):
        kept = [word for word in run if word.tags & wanted]
        for before, word in zip([None, *kept], kept, strict=False):
            both = parse.text[before.start : word.end] if before else ""
            joins = before and (before.end == word.start or both.replace(" ", "").isalnum())
            pieces.append(parse.text[before.end : word.start] if before and joins else " ")
            pieces.append(parse.text[word.start : word.end])
    return "".join(pieces).replace(" ,", ",").strip(" ,.?").removeprefix("'s ")


def _with_its_context(parse: Parse, subject: str) -> str:
    """Of "She mentions a roux. What is that for?", the context holds what is to be found."""
    topic = parse.first("topic")
    leans = parse.runs("reference", without=("second",)) or not keywords(subject)
    return f"{topic} {subject}".strip() if leans and topic not in subject else subject


def _trimmed(subject: str) -> str:
    """Without the little words that it ends with."""
    words = subject.split()
    return " ".join(words[: max((i + 1 for i, w in enumerate(words) if keywords(w)), default=None)])


def _items(parse: Parse, question: str, options: Sequence[str]) -> list[str]:
    """What an order would be of."""
    if ordered := sequences(question, options):
        return ordered[0]
    named = [item for phrase in parse.phrases("item") for item in listed(phrase)]
    return named if len(named) > 1 else list(options)


def _kind(
    parse: Parse, subject: str, items: list[str], options: Sequence[str], question: str
) -> str:
    """The likeliest kind, where the question has what that kind needs. A fact needs nothing."""
    if sequences(question, options):
        return "order"
    kind = _likeliest(parse.chances["kind"])
    chance, words = parse.chances["kind"][kind], terms(parse.phrase(without=("context",)))
    if kind == "topic" and chance < SURE and not (subject or parse.first("speaker")):
        return "summary"  # it names no topic
    is_particular = kind == "unusual" or (kind in ("narrate", "summary") and keywords(subject))
    if is_particular and chance < SURE:
        return "topic" if kind == "summary" else "fact"
    if kind == "fact" and words[:1] == ["when"] and parse.label("source", VERY_SURE) == "seen":
        kind = kind if options else "when"  # a picture tells no date, so a moment is meant
    if kind in ("fact", "count", "explain", "list") and not options and is_polar(parse):
        return "yes_no"
    if kind == "list" and chance < VERY_SURE and not {"all", "every"} & set(words):
        return "explain"  # a passage can hold a list, but a list explains nothing
    fits = {
        "order": len(items) > 1,
        "absent": bool(options),
        "present": bool(options),
        "list": not options,
        "which_video": not options,
        "when": None not in map(number, options),
    }
    if _KINDS[kind][1] != "fact" and not options and parts_of(parse):
        return "explain"  # which answers both halves, where a time or a list would answer one
    return kind if fits.get(kind, True) else "fact"


def _likeliest(chances: dict[str, float]) -> str:
    """Kinds of one operation, such as the three counts, do not split its vote."""

    def pooled(kind: str) -> float:
        return sum(p for other, p in chances.items() if _KINDS[other][0] == _KINDS[kind][0])

    return max(chances, key=lambda kind: (pooled(kind), chances[kind]))


def _source(parse: Parse, kind: str) -> Source:
    source = parse.label("source", SURE if _KINDS[kind][1] == "fact" else 0.0)
    if source == "words":
        return "words"
    return "seen" if source == "seen" or _KINDS[kind][1] in ("scene", "order") else "either"


def _named_time(parse: Parse, kind: str, source: Source, *, live: bool) -> When | None:
    """The start, the end, or a time beside something that is said or seen."""
    is_scene = _KINDS[kind][1] == "scene"
    time = parse.label("time", 0.0 if is_scene else SURE)
    if time == "any" or not parse.runs("time"):
        return None
    if time in ("start", "end"):
        return When.model_validate({"kind": time})
    anchor = parse.phrase("anchor").removeprefix("of ")
    said = bool(anchor) and parse.label("anchor") == "said"
    if not anchor and not (live and time != "during"):
        return None
    if source == "words" and not (said or is_scene):
        return None
    return When.model_validate({"kind": time, "anchor": anchor, "said": said})


def _look(parse: Parse, kind: str) -> Look:
    goal, look = _KINDS[kind][1], parse.label("look", SURE)
    ways: dict[Look, bool] = {
        "all": goal in ("occurrences", "individuals", "list"),
        "unusual": kind == "unusual",
        "coverage": kind == "summary",
        "last": goal in ("fact", "time") and look == "last",
        "first": goal in ("fact", "time") and look == "first",
        "motion": goal == "fact" and look == "motion",
    }
    return next((way for way, applies in ways.items() if applies), "best")


def _to_detect(parse: Parse, kind: str, options: Sequence[str]) -> tuple[list[str], list[Fact]]:
    """For a place, the thing asked about comes first and what it is placed against second."""
    things = [phrase for phrase in parse.phrases("object") if f"{phrase}'s" not in parse.text]
    if not (thing := bare("".join(things[:1]))):
        return [], []
    if kind in ("count", "individuals"):
        return [singular(thing)], ["count"]
    if parse.label("look") == "motion":
        return [thing], ["location"]
    places = [option for option in options if heading(option)]
    if _KINDS[kind][1] != "fact" or not (len(places) > 1 or parse.label("wanted") == "side"):
        return [], []
    # Of "below the shelf" and "left of the shelf", the word that every option ends with.
    endings = {keywords(place)[-1] for place in places if keywords(place)}
    shared = [word for word in endings if len(endings) == 1 and not heading(word)]
    other = bare(parse.first("landmark")) or "".join(shared)
    if other in ("", thing):
        return [thing], ["location"]
    return [thing, other], ["location", "relation"]


def _axes(parse: Parse, subject: str, *, moving: bool) -> dict[str, Axis]:
    place, action = (parse.first(tag, without=("time",)) for tag in ("place", "action"))
    place = place if keywords(place) and " " in place else ""  # a lone word is a stray tag
    thing = subject.partition(place)[0].strip() if place else subject
    acting = "".join(subject.partition(action)[:2]) if action else ""
    return {
        "object": Axis(phrase=thing, weight=4) if keywords(thing) else Axis(),
        "action": Axis(phrase=acting, weight=3 + moving) if action else Axis(),
        "location": Axis(phrase=place, weight=3) if place else Axis(),
    }


def _urgency(parse: Parse, when: When, goal: Goal) -> float:
    if when.kind != "any":
        return float(when.kind == "now")
    return _URGENCY[parse.label("tense") if goal == "fact" else "past"]
