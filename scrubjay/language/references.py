"""What a follow-up refers to: a thing from the last turn, or the moment that it cited."""

import re
from typing import NamedTuple

from scrubjay.language.nouns import definite
from scrubjay.language.restating import clause_of, replaced
from scrubjay.models.parse import Parse, Parser, Word
from scrubjay.question import Relation
from scrubjay.text import keywords, terms

MAX_NAME_WORDS = 6  # a longer answer is a passage, and names no one thing
_ASKS_ANEW = re.compile(r"(?i)\b(?:wh(?:at|ich|o|ere|en|y)|how)\b(?! about)")
_RELATIONS: dict[str, Relation] = {"before": "before", "after": "after", "during": "during"}


class Resolved(NamedTuple):
    question: str  # that stands alone, less any phrase that names the moment
    relation: Relation | None  # of what is asked, to the moment that was cited


def relation_of(parse: Parse) -> Relation | None:
    """Of "what happened next?", that it is after. None if the question has its own anchor."""
    has_phrase = parse.runs("time") and not parse.runs("anchor")
    return _RELATIONS.get(parse.label("time")) if has_phrase else None


def resolve(question: str, asked: str, answered: str, parser: Parser) -> Resolved:
    """`asked` and `answered` are the last turn; `answered` is empty if the video did not say."""
    parse, earlier = parser.parse(question), parser.parse(asked)
    if relation := relation_of(parse):
        rest = parse.phrase(without=("time", "context"))
        question = f"{rest}?" if len(terms(rest)) > 1 and keywords(rest) else "What happened?"
        parse = parser.parse(question)
    link = "alone" if relation else parse.label("link")
    own = parse.phrase(without=("context",))
    if link == "again":
        return Resolved(f"{own} {clause_of(earlier)}?", None)
    if link == "swap" and parse.runs("subject") and not _ASKS_ANEW.search(question):
        return Resolved(_swapped(parse, earlier), None)
    referring = None if link == "here" else _referring(parse)
    if referring and (referent := _referent(earlier, answered, person="person" in referring.tags)):
        words = [w for w in parse.words if "context" not in w.tags or w == referring]
        question = replaced(parse, words, referring, referent)
        is_bare = not (keywords(parse.phrase("subject")) or referent in asked)  # "Why that one?"
        if is_bare and parse.label("kind") == "explain" and (subject := _subject(earlier)):
            question = f"Regarding {subject}, {question}"
        return Resolved(f"{question}?", relation or "during")
    if link == "more" and (subject := _subject(earlier)):
        topic = earlier.first("topic", without=("reference", "context")) or subject
        return Resolved(f"Regarding {topic}, {own}?", None)
    is_there = link == "here" or (referring and parse.label("source") != "words")
    return Resolved(question, relation or ("during" if is_there else None))


def _referring(parse: Parse) -> Word | None:
    """The first reference, unless the question has already named what it stands for."""
    for word in parse.words:
        if "reference" in word.tags and word.tags.isdisjoint(("second", "time")):
            return word
        if "topic" in word.tags:
            break
    return None


def _referent(earlier: Parse, answered: str, *, person: bool) -> str:
    """The answer, if it names someone or something; else what the question was about."""
    name = answered.strip(' ."“”') if len(terms(answered)) <= MAX_NAME_WORDS else ""
    asked_who = earlier.label("kind") == "who"
    if person:
        has_something = (earlier.label("source"), earlier.label("wanted")) == ("seen", "thing")
        someone = earlier.first("person", without=("reference",))
        someone = someone or (earlier.first("topic") if has_something else "")
        return name if name and asked_who else someone
    if name and not asked_who and earlier.label("wanted") == "thing":
        return definite(name)
    return earlier.first("topic", without=("reference",)) or _subject(earlier)


def _subject(earlier: Parse) -> str:
    return earlier.phrase("subject", without=("time", "second"))


def _swapped(parse: Parse, earlier: Parse) -> str:
    """ "And the lift?" asks the last question again, of another thing."""
    phrase, asked = parse.phrase("subject"), earlier.text
    thing = parse.phrase("topic") or phrase
    lead = terms(phrase.partition(thing)[0])[:1]  # "for", of "and for Lima?"
    runs = earlier.runs("topic", without=("context",))
    if parse.runs("person"):
        runs = earlier.runs("speaker") or runs
    marks = [w for w in earlier.words if lead and terms(asked[w.start : w.end]) == lead]
    if marks:
        start = marks[-1].start
        end = next((run[-1].end for run in runs if run[-1].end > start), len(asked.rstrip("?. ")))
        return f"{asked[:start]}{phrase}{asked[end:]}"
    if runs and not lead:
        before, after = asked[: runs[0][0].start], asked[runs[0][-1].end :]
        ends_a_name = before.endswith((" of ", " for ")) and len(terms(after)) == 1
        return f"{before}{thing}{'?' if ends_a_name else after}"
    return f"{asked.rstrip('?. ')} {phrase}?"
