"""Which things a question needs detected, and what it wants to know of them."""

import re
from collections.abc import Sequence

from scrubjay.language.cues import cue
from scrubjay.language.options import heading
from scrubjay.plan import Fact
from scrubjay.text import STOPWORDS

_PLACES = {
    "side",
    "left",
    "right",
    "picture",
    "frame",
    "image",
    "screen",
    "shot",
    "way",
    "direction",
}
_ENDS_A_NOUN = (
    (STOPWORDS - {"s"}) | _PLACES | {"relative", "compared", "behind", "beside", "near", "next"}
)
_VERB = cue(
    r"\w{2,}ing|located|placed|go(?:es)?|fl(?:y|ies)",
    "(?:move|travel|walk|run|roll|slide|drift|sit|stand|appear)s?",
)
_SINGULAR = {"people": "person", "men": "man", "children": "child", "ies": "y"} | {
    "(?<=[hxs])es": "",
    "(?<!s)s": "",
}
_FRAME = r"(?: of the (?:picture|frame|screen|image|shot))?"
_ASKS_PLACE = re.compile(
    rf"\b(?:where(?: in the \w+)?|(?:which|what) (?:side|part|corner|half|way|direction){_FRAME}"
    r"(?: of (?P<beside>.+?))?) (?:is|are|was|were|does|do|did) (?P<thing>.+)"
    r"|^(?:is|are|was|were|does|do|did) (?P<asked>.+)",
    re.IGNORECASE,
)
_RELATIVE = re.compile(
    r"\b(?:relative to|in relation to|compared (?:to|with)|(?:left|right) of|above|below) (.+)",
    re.IGNORECASE,
)


def to_detect(
    question: str, options: Sequence[str], *, motion: bool
) -> tuple[list[str], list[Fact]]:
    """For a place, the thing asked about comes first and what it is placed against second."""
    if counted := re.search(r"\bhow many (?:different |distinct )?(.+)", question, re.IGNORECASE):
        name = noun(counted[1], plural=True)
        return ([name], ["count"]) if name else ([], [])
    places = sum(heading(option) is not None for option in options) > 1
    asks = _ASKS_PLACE.search(question)
    sided = re.search(r"\b(?:left|right|side|corner)\b", question, re.IGNORECASE) and not options
    if not (
        asks and (places or sided or motion) and (thing := noun(asks["thing"] or asks["asked"]))
    ):
        return [], []
    against = [m[1] for text in (asks[0], *options) if (m := _RELATIVE.search(text))]
    others = [
        name for text in (asks["beside"] or "", *against) if (name := noun(text)) not in ("", thing)
    ]
    return (
        ([thing, others[0]], ["location", "relation"])
        if others and not motion
        else ([thing], ["location"])
    )


def noun(text: str, *, plural: bool = False) -> str:
    """The noun phrase that a text starts with. "A bank of cloud" is cloud."""
    words: list[str] = []
    for word in re.findall(
        r"[\w-]+", re.sub(r"^(?:the |an? )?(?:bank|group|pile|row|pair) of ", "", text.lower())
    ):
        if words and (word in _ENDS_A_NOUN or _VERB.match(word)):
            break
        if word == "s":  # a possessive: what follows is the thing
            words = []
        elif word in _PLACES:
            break
        elif word not in STOPWORDS:
            words.append(word)
            if plural and re.search(r"(?:[^s]s|people|men|children)$", word):
                break
    phrase = " ".join(words[-4:])
    return singular(phrase) if plural else phrase


def singular(phrase: str) -> str:
    for ending, one in _SINGULAR.items():
        if re.search(f"{ending}$", phrase):
            return re.sub(f"{ending}$", one, phrase)
    return phrase
