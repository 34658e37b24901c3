"""A planner that needs no model, for text models too small to write a plan.

It reads the grammar of an English question. Any other question gets the plain plan: search
every track for the question as it stands.
"""

import re
from collections.abc import Sequence

from scrubjay.graph.nouns import to_detect
from scrubjay.graph.options import listed, number, sequences
from scrubjay.graph.time_phrases import SAYING, VIDEO, split_time
from scrubjay.plan import Axis, Goal, Look, Plan, Request, Source, When
from scrubjay.text import keywords

# A question made only of these asks what is there, and gives nothing to search for.
_ABOUT_SEEING = frozenset(
    """show shows shown showing see sees seen saw seeing screen onscreen happen happens happened
    happening scene scenes shot shots video clip picture image frame visible look looking looked
    going comes come came next appear appears appeared appearing displayed display footage camera
    describe describes best tell watching watch view playing plays played segment thing things
    following option options right immediately directly exactly moment point time feed stream
    depicted depict depicts pictured cut cuts occur occurs occurring take takes taking place please
    viewer viewers get presented film recording featured part first last ends starts ago s""".split()  # noqa: SIM905
)
_ABOUT_HEARING = frozenset(
    """say says said saying speak speaks spoken speaker narrator presenter lecturer talk talks
    talked talking mention mentioned discussed discussing hear heard words voice sentence""".split()  # noqa: SIM905
)
_WHOLE = r"\b(?:summar\w+|overall|overview|gist|genre|main(?:ly)? (?:topic|theme|subject|idea|content|point|about|setting|background)|(?:kind|type|sort) of video)\b|video (?:\w+ )?about\b"
_UNUSUAL = r"\b(?:unusual|anomal\w+|abnormal\w*|irregular\w*|strange|suspicious|unexpected|out of (?:place|the ordinary)|odd|stands? out|not belong)\b"
_ABSENT = r"\b(?:never|nowhere|absent|missing|left out|except)\b|(?:\bnot|n't|\bcannot)(?: \w+){0,3} (?:appear|found|shown?|seen?|present|occur|happen|feature|mention|include|visible|depict|discuss|part of|in (?:the|this) )"
_PRESENT = r"^which (?:one )?of (?:these|the following)(?: \w+)? (?:is|are|was|were|does|can be|actually|appears?)\b"
_TIMES = r"\bhow (?:many (?:\w+ )?(?:times|occasions|instances|occurrences|scenes|shots)|often)\b|\b(?:number|count) of (?:\w+ )?(?:times|occurrences|instances)\b"
_IN_ALL = r"\b(?:in all|in total|altogether|all together|overall|different|distinct|throughout|over the (?:whole|course))\b"
_ORDER = r"\b(?:in (?:what|which) (?:order|sequence)|order of|chronological)\b|\b(?:comes?|came|appears?|appeared|happens?|happened|shown|seen|mentioned) (?:first|last|earlier|later|earliest|latest)\b"
_WHEN = r"^(?:at )?(?:when(?= (?:is|are|was|were|do|does|did|can)\b)|what (?:time|point|moment|timestamp)|which (?:point|moment))\b.*\b(?:appear|shown?|seen?|visible|screen|picture|mention|sa(?:y|id)|talk|discuss|c[ao]me up|video)"
_MOTION = r"\b(?:direction|which way|mov(?:e|es|ing)|clockwise|faster|slower|speed(?:s|ing) up|towards or away|(?:grow|shrink|ris|fall)(?:s|es|ing)? or)\b"
_LAST = r"\b(?:the )?(?:(?:last|final|latest|most recent) (?:time|appearance)|most recently|last(?= (?:seen?|shown|appear\w*|person|one|man|woman)\b)|(?:last|final)(?= \w+ (?:to|that|who|shown|seen)\b))"
_FIRST = r"\b(?:the )?(?:first (?:time|appearance)|first(?= (?:seen?|shown|appear\w*)\b)|first(?= \w+ (?:to|that|who|shown|seen)\b)|earliest)"
_SEEN = r"\b(?:colou?rs?|wear\w*|worn|dressed|left|right|behind|beside|background|foreground|picture|frame|visible|seen?|shown|look\w*|holding|holds?|doing|camera|scene|shape|pattern|gesture|animal|sitting|standing)\b"
_TOLD = rf"^why\b|\b{SAYING}\b|\b(?:according to|narrator|cost|price|password|code|reason|claims?|argues?|recommends?)\b|^how much\b"
_ATTRIBUTION = rf"^according to [^,]+,\s*|\b(?:does|did|do) (?:the \w+|he|she|they) (?:say|claim|state|mention|explain)(?: that)?\b(?= \w+ \w)(?! about)|,? according to (?:the )?\w+|\s+in {VIDEO}"
_ASKING = (
    r"^(?:(?:at|from|in|on|to) )?(?:what|which|who|whose|where|when|why|how)"
    r"(?: many| much| often)?(?: (?:colou?r|kind|type|sort|times?|point|direction|way)s?\b(?: of)?)?"
    r"(?:'s| (?:is|are|was|were|do|does|did|can|has|have)\b)?(?: (?:we|you|i) (?:see|saw))?\s*"
    r"|^(?:is|are|was|were|do|does|did)\b(?: there\b)?\s*|^(?:describe|show me|find)\s*"
)
_SEEING = rf"\b(?:in |throughout |of |during )?{VIDEO}|\b(?:(?:is|are|was|were|be) )?(?:appears?|appeared|shown|seen|visible|occurs?)\b|\bon (?:the )?screen\b|\b(?:is|are) there\b|\b(?:do|did|can) (?:we|you) see\b|\b(?:action )?scenes?(?: of| featuring)?\b"
_PLACE = r"\b(?:in front of|in|on|at|under|inside|near|by) (?:the|a|an) (?:[\w-]+ ){0,3}?[\w-]+(?=$|,| (?:in|on|at|that|who|with|of)\b)"
_ACTING = r"\b(?!(?:doing|wearing|thing|building|ceiling|morning|evening|during)\b)\w{2,}ing\b(?: (?:a|an|the|his|her|their) [\w-]+)?"


def plan_by_rules(
    question: str, options: Sequence[str], tools: Sequence[str], *, live: bool, wall: bool = False
) -> Plan:
    when, rest = split_time(question, live=live, wall=wall)
    subject = _subject(rest)
    goal, look, queries = _goal(question, rest, subject, options, when, live=live)
    if goal in ("order", "absent"):
        when = when if when.kind in ("clock", "wall") else When()
    elif when.kind == "during" and not when.said and goal != "scene":
        # "When the camera zooms out, what is…" describes the moment; it does not narrow the search.
        when, rest, queries = When(), question, [f"{when.anchor} {subject}"]
    source = _source(rest, goal)
    detects = goal in ("fact", "individuals")
    objects, facts = to_detect(rest, options, motion=look == "motion") if detects else ([], [])
    if live and when.kind == "any" and goal == "scene" and look == "best":
        when = When(kind="now")
    elif when.kind == "any" and goal == "scene" and look == "best":
        look = "coverage"
    words = (
        subject if goal != "fact" else " ".join(re.sub(_ATTRIBUTION, "", rest, flags=re.I).split())
    )
    if goal == "fact" and when.kind in ("before", "after") and when.anchor and not when.said:
        words = question
    wanted = {
        "ranker": source != "words" and bool(queries),
        "windows": source != "words",
        "detect": source != "words" and bool(objects),
        "asr": source != "seen" or goal == "fact",
        "ocr": goal == "fact" or source == "either",
        "captioner": goal == "fact" and source != "words",
    }
    searches = {"ranker": subject, "asr": words, "ocr": words, "captioner": words}
    return Plan(
        queries=queries,
        goal=goal,
        look=look,
        source=source,
        when=when,
        requests=[
            Request(tool=tool, request=searches.get(tool) or question)
            for tool in tools
            if wanted.get(tool, True)
        ],
        objects=objects,
        facts=facts,
        urgency=_urgency(question, when, goal) if live else 0.0,
        **_axes(rest, subject),
    )


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.IGNORECASE))


def _subject(question: str) -> str:
    """What a frame that answers the question would show."""
    clauses = re.split(r"(?<=[,.]) (?=(?:what|which|who|where|how)\b)", question, flags=re.I)
    text = " ".join(re.sub(_ASKING, "", clause, flags=re.IGNORECASE) for clause in clauses)
    if _has(_TIMES, question):
        quoted = re.search(r"""(?<!\w)["“'‘](.+)["”'’](?!\w)""", question)
        counted = re.split(
            rf"(?:{_TIMES})(?: (?:is|are|was|were|do|does|did|has|have|of)\b)?",
            question,
            flags=re.I,
        )
        text = quoted[1] if quoted else counted[-1]
    for pattern in (_IN_ALL, _LAST, _FIRST, _SEEING):
        text = re.sub(pattern, " ", text, flags=re.IGNORECASE)
    return " ".join(text.split()).strip(" ?.,")


def _goal(
    question: str, rest: str, subject: str, options: Sequence[str], when: When, *, live: bool
) -> tuple[Goal, Look, list[str]]:
    if ordered := sequences(question, options):
        return "order", "best", ordered[0]
    bare = not set(keywords(rest)) - _ABOUT_SEEING - _ABOUT_HEARING
    if _has(_ORDER, question) and (items := _items(question) or list(options if bare else ())):
        return "order", "best", items
    if len(options) > 1 and _has(_ABSENT, rest):
        return "absent", "best", list(options)
    if _has(_TIMES, rest):
        return "occurrences", "all", [subject]
    if _has(r"\bhow many\b", rest) and _has(_IN_ALL, rest) and not _has(_TOLD, rest):
        return "individuals", "all", [subject]
    if _has(_UNUSUAL, rest) and not _has(SAYING, rest):
        return "scene", "unusual", []
    if _has(_WHOLE, rest):
        return "scene", "coverage", []
    ever = not live or _has(r"\b(?:was|were|has|have|did|\w+ed)\b", rest)
    if bare and ever and when.kind == "any" and len(options) > 1 and _has(_PRESENT, rest):
        return "present", "best", list(options)
    if bare:
        return "scene", "best", []
    look: Look = "last" if _has(_LAST, rest) else "first" if _has(_FIRST, rest) else "best"
    if _has(_WHEN, rest) and not any(number(o) is None for o in options):
        topic = re.split(rf"\b{SAYING}\b", subject, flags=re.IGNORECASE)
        return "time", look, [(topic[-1].strip() or topic[0].strip())]
    return "fact", "motion" if look == "best" and _has(_MOTION, rest) else look, [subject or rest]


def _items(question: str) -> list[str]:
    """The events that an open question lists: "Which comes first, the cat or the dog?"."""
    parts = re.split(r"[:?,](?=\s*\S)", question, maxsplit=1)
    leads = (
        len(parts) == 2
        and _has(_ORDER, parts[0])
        and not set(keywords(parts[0]))
        - _ABOUT_SEEING
        - _ABOUT_HEARING
        - {
            "order",
            "sequence",
            "earlier",
            "later",
            "events",
            "chronological",
            "correct",
            "put",
            "arrange",
        }
    )
    text = (
        parts[1]
        if leads
        else re.sub(
            rf"^in wh\w+ \w+ (?:do|did|are|were)(?: we see)?|{_SEEING}", "", question, flags=re.I
        )
    )
    items = listed(text) if leads or _has(r"^in wh", question) else []
    return items if len(items) > 1 else []


def _source(question: str, goal: Goal) -> Source:
    seen, told = _has(_SEEN, question), _has(_TOLD, question)
    if goal == "scene":
        return "words" if _ABOUT_HEARING & set(keywords(question)) else "seen"
    if goal != "fact":
        return "words" if _has(rf"\b{SAYING}\b", question) else "seen"
    return "either" if seen == told else "seen" if seen else "words"


def _axes(question: str, subject: str) -> dict[str, Axis]:
    """The axis that the question asks about is unknown, so the other two must find the frame."""
    place, action = (re.search(pattern, subject, re.IGNORECASE) for pattern in (_PLACE, _ACTING))
    thing = subject[: place.start()].strip() if place else subject
    return {
        "object": Axis(phrase=thing if keywords(thing) else "", weight=4 if keywords(thing) else 1),
        "action": Axis(
            phrase=subject[: action.end()] if action else "",
            weight=(4 if _has(_MOTION, question) else 3) if action else 1,
        ),
        "location": Axis(phrase=place[0] if place else "", weight=3 if place else 1),
    }


def _urgency(question: str, when: When, goal: Goal) -> float:
    if when.kind != "any":
        return float(when.kind == "now")
    if goal != "fact" or _has(
        r"\b(?:was|were|did|had|earlier|so far|ever)\b|^who \w+ed\b", question
    ):
        return 0.1
    pointing = (
        r"\b(?:this|these|he|she|they|i|am)\b|\b(?:is|are)\b.* \w+ing\b|\b(?:about|going) to\b"
    )
    return 0.8 if _has(pointing, question) else 0.5
