"""Which language a tag names, and which one a text is in."""

from collections.abc import Sequence
from functools import cache
from statistics import median
from typing import Any, TypeVar

from scrubjay.media.subtitles import Cue

LIKELY = 0.08  # a language with this probability is not ruled out
SURE = 0.5  # the likely ones must have this much together
SAMPLE_LINES = 200
TOGETHER_S = 0.3  # a line and its translation appear within this of each other
_WHISPER_CODES = {"nb": "no", "fil": "tl", "jv": "jw"}
# Neither a speech model nor a few lines of text tell these apart.
_ALIKE = {"nn": "no", "bs": "hr", "sr": "hr", "ms": "id", "yue": "zh", "ur": "hi"}

T = TypeVar("T")


def language_code(tag: str | None) -> str | None:
    """As the speech model writes it: "de" for "ger", "deu" and "de-AT"."""
    if not tag or tag == "und":
        return None
    import langcodes

    try:
        code = langcodes.Language.get(tag).prefer_macrolanguage().language or ""
    except ValueError:
        return None
    code = _WHISPER_CODES.get(code, code)
    return code if code == "yue" or (len(code) == 2 and langcodes.tag_is_valid(code)) else None


def alike(first: str, second: str) -> bool:
    return _ALIKE.get(first, first) == _ALIKE.get(second, second)


def languages_of(lines: Sequence[Cue], tag: str | None = None) -> list[str]:
    """Those that the text may be in, the likeliest first. The text outweighs a wrong tag."""
    texts = [line.text for line in evenly(lines, SAMPLE_LINES)]
    # In passages, as the identifier grows less sure of a long text that repeats itself.
    passages = [_odds(" ".join(texts[i : i + 10])) for i in range(0, len(texts) or 1, 10)]
    medians = {code: median(passage[code] for passage in passages) for code in passages[0]}
    odds = dict(sorted(medians.items(), key=lambda pair: -pair[1]))
    likely = [code for code, probability in odds.items() if probability >= LIKELY]
    if sum(odds[code] for code in likely) < SURE:
        likely = []
    tagged = language_code(tag)
    agrees = tagged and (tagged not in odds or not likely or any(alike(tagged, c) for c in likely))
    return [tagged] if tagged and agrees else likely


def by_language(lines: list[Cue]) -> list[list[Cue]]:
    """Two lists if most lines are shown with their translation, or else one."""
    screens: list[list[Cue]] = []
    for line in lines:
        if screens and line.start_s - screens[-1][0].start_s < TOGETHER_S:
            screens[-1].append(line)
        else:
            screens.append([line])
    doubled = [screen for screen in screens if len(screen) > 1]
    if len(doubled) <= 0.6 * len(screens):
        return [lines]
    upper, lower = (languages_of([screen[place] for screen in doubled]) for place in (0, -1))
    if not upper or not lower or set(upper) & set(lower):
        return [lines]

    def is_lower(line: Cue) -> bool:
        odds = _odds(line.text)
        return odds[lower[0]] > odds[upper[0]]

    parts: list[list[Cue]] = [[], []]
    for screen in screens:
        for place, line in enumerate(screen):  # a pair goes by place, as "OK" has no language
            parts[place if len(screen) == 2 else is_lower(line)].append(line)
    return parts


def evenly(items: Sequence[T], count: int) -> list[T]:
    """At most `count` items, from all through the sequence."""
    count = min(count, len(items))
    return [items[(2 * i + 1) * len(items) // (2 * count)] for i in range(count)]


def _odds(text: str) -> dict[str, float]:
    return {_WHISPER_CODES.get(code, code): odds for code, odds in _identifier().rank(text)}


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([code for code in identifier.labels if len(code) == 2])  # no dialects
    return identifier
