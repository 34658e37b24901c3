"""What an English follow-up refers to: a thing from the last turn, or the moment it cited."""

import re
from typing import NamedTuple

from scrubjay.language.cues import AUXILIARY, cue, names_nothing
from scrubjay.language.nouns import noun
from scrubjay.question import Relation
from scrubjay.text import keywords, terms

MAX_NAME_WORDS = 5
_WH = r"(?:what|which|who|whose|where|when|why|how(?: many| much| long| often)?)"
_LEAD = re.compile(r"(?:(?:and|but|so|also|ok(?:ay)?|thanks)\b[ ,.]*)+", re.IGNORECASE)
_THAT = r"(?:that|this|it|then)(?: (?:scene|shot|moment|part))?(?=\W*$|,| wh| how)"
_JUST = r"(?:(?:right|just|immediately|straight) )?"
_RELATIONS: dict[Relation, re.Pattern[str]] = {
    "after": cue(
        rf"{_JUST}(?:after|following|follow(?:s|ed)) {_THAT}",
        rf"{_JUST}(?:afterwards?|next|after)(?=\W*$)",
        r"^(?:then|next)",
        r"(?:(?<=happened )|(?<=happens )|(?<=what ))then(?=\W*$)",
    ),
    "before": cue(
        rf"{_JUST}(?:before|prior to|precede[sd]|le(?:d|ads) up to) {_THAT}",
        rf"{_JUST}before(?:hand)?(?=\W*$)",
    ),
    "during": cue(
        r"(?:at|in|during) (?:that|the same) (?:point|time|moment|scene|shot|slide|part)",
        r"meanwhile|then(?=\W*$)",
    ),
}
_PERSON = cue("he|she|him|his|her")
_THING = cue("it|its|they|them|their", r"(?:that|this|those|these)(?: ones?)?(?=\W*$)")
_POSSESSIVE = re.compile(r"(?:his|its|their)\b|her (?!(?:to|in|on|at|with|and)\b)\w", re.IGNORECASE)
_WEATHER = cue(
    r"it (?:rain|snow)\w*|it (?:day|night)(?:time)?|it (?:sunny|dark|light|cloudy)|time (?:is|was) it"
)
_EMPTY_IT = cue(
    r"it \w+ (?:that|whether)|it (?:possible|safe|necessary|better|hard|easy) to|it takes?"
)
_SOMEONE = re.compile(r" [A-Z][a-z]|\b(?:some|any|every)(?:one|body)\b|\bpeople\b")
_NAMED = re.compile(r"\b(?:the|an?) (?=\w)", re.IGNORECASE)
_ASKS_PROPERTY = cue(
    r"^(?:what|which)(?: is| was| are| were|'s)?(?: the)?(?: \w+)? "
    r"(?:colou?r|size|shape|time|code|number|price|cost|date|side|way|direction|name)s?",
    r"doing|happen\w*|says?|said",
)
_ELLIPSIS = re.compile(
    r"(?:(?:what|how) about )?((?:(?:for|of|in|at|on|to) )?)(.+?)\W*", re.IGNORECASE
)
_PREPOSITION = re.compile(r"\b(?:of|for|to|in|at|on|from) (?=\w)", re.IGNORECASE)


class Resolved(NamedTuple):
    question: str  # that stands alone, less any phrase that names the moment
    relation: Relation | None  # of what is asked, to the moment that was cited


def relative(question: str) -> Resolved:
    """Of "what happened next?", that it is after."""
    bare = _LEAD.sub("", question, count=1) if _LEAD.match(question) else question
    for relation, pattern in _RELATIONS.items():
        if pattern.search(bare):
            rest = " ".join(pattern.sub("", bare).split()).strip(" ,?.")
            asks = len(terms(rest)) > 1 and not re.fullmatch(
                r"(?i)(what|how) (about|came|comes)", rest
            )
            return Resolved(f"{rest}?" if asks else "What happened?", relation)
    return Resolved(question, None)


def resolve(question: str, asked: str, answered: str) -> Resolved:
    """`asked` and `answered` are the last turn; `answered` is empty if the video did not say."""
    question, relation = relative(question)
    leads = _LEAD.match(question)
    bare = question[leads.end() :] if leads else question
    if alone := re.fullmatch(rf"({_WH})\W*", bare, re.IGNORECASE):  # "Why?"
        clause = re.search(rf"\b(?:{AUXILIARY}|will)\b.*", asked, re.IGNORECASE)
        return Resolved(f"{alone[1]} {clause[0]}" if clause else question, relation)
    asks = re.match(
        rf"(?:\w+ )?(?:{_WH}|{AUXILIARY}|will|describe|list)\b(?! about)", bare, re.IGNORECASE
    )
    if not asks and (leads or re.match("(?i)(what|how) about", bare)):
        return Resolved(_in_place_of(bare, asked), relation)
    pronoun = min(
        (m for p in (_PERSON, _THING) if (m := p.search(bare))), key=re.Match.start, default=None
    )
    if pronoun is None or _needs_no_turn(bare, pronoun.start()):
        return Resolved(question, relation)
    referent = _referent(asked, answered, person=pronoun.re is _PERSON)
    if referent and not _WEATHER.search(bare):
        owner = "'s" if _POSSESSIVE.match(bare, pronoun.start()) else ""
        bare = f"{bare[: pronoun.start()]}{referent}{owner}{bare[pronoun.end() :]}"
    return Resolved(bare, relation or "during")


def _needs_no_turn(question: str, at: int) -> bool:
    """Whether the pronoun at a place refers to something in its own question, or to nothing."""
    before = question[:at]
    owns = _POSSESSIVE.match(question, at) and re.match(r"(?i)who|which \w|how many", before)
    return bool(
        owns
        or _SOMEONE.search(before)
        or _EMPTY_IT.match(question, at)
        or _things(before, own=True)
    )


def _referent(asked: str, answered: str, *, person: bool) -> str:
    """The answer, if it names someone or something; else what the question was about."""
    asks_who = re.search(r"\bwho\b", asked, re.IGNORECASE)
    asks_what = re.match(r"what|which", asked, re.IGNORECASE) and not _ASKS_PROPERTY.search(asked)
    things = _things(asked)
    if answered and (not things or (asks_who if person else asks_what)):
        if asks_who and len(terms(answered)) <= MAX_NAME_WORDS and not _NAMED.match(answered):
            return answered.rstrip(".")
        named = _things(answered) if len(terms(answered)) > MAX_NAME_WORDS else [answered]
        if named and (name := noun(named[0])):
            return f"the {name}"
    return next(iter(things), "")


def _things(text: str, *, own: bool = False) -> list[str]:
    """The noun phrases of a text. Of "the colour of the cup", only the cup is a thing."""
    things = []
    for article in _NAMED.finditer(text):
        rest = text[article.end() :]
        name = noun(re.split(r"['’]s\b|\s+(?:open|close|start|cost|say|run|\w{3,}ed)s?\b", rest)[0])
        is_aspect = rest[len(name) :].startswith((" of ", " for ")) or (
            own and not rest[len(name) :].strip()
        )
        if name and not is_aspect and not names_nothing(name):
            things.append(f"the {name}")
    return things


def _in_place_of(phrase: str, asked: str) -> str:
    """ "And the lift?" asks the last question again, of another thing."""
    parts = _ELLIPSIS.fullmatch(phrase)
    if not (parts and keywords(parts[2])):
        return asked
    preposition, other = parts.groups()
    marks = list(_PREPOSITION.finditer(asked))
    mark = next((m for m in marks[::-1] if m[0].lower() == preposition.lower()), None)
    if mark or (marks and not preposition and not _NAMED.search(asked, marks[-1].end() + 1)):
        return f"{asked[: (mark or marks[-1]).end()]}{other}?"
    if not preposition and (things := _things(asked)):
        name = re.escape(things[-1].removeprefix("the "))
        return re.sub(rf"(?i)\b(?:the|an?) {name}", lambda _: other, asked, count=1)
    return f"{asked.rstrip('?. ')} {preposition}{other}?"
