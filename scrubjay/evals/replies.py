"""Reading phrases, times and numbers out of an open reply, to mark it."""

import re

from scrubjay.text import UNSPACED

_TIME = re.compile(r"(?<!\d)(?:(\d{1,2}):)?(\d{1,4}):([0-5]\d(?:\.\d+)?)(?!\d)")
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)
}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_DIGITS = r"(?<!\w)-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"
_NUMBER_WORD = rf"\b(?:{'|'.join([*_VALUES, *_SCALES])})\b"
_NUMBER = re.compile(rf"({_DIGITS}|{_NUMBER_WORD})((?:(?: and |[ -]){_NUMBER_WORD})*)")


def contains(text: str, phrase: str) -> bool:
    """By whole words, ignoring case. "15" is not in "150", "15.20" or "0:15"."""
    pattern = r"\s+".join(map(re.escape, _folded(phrase).split()))
    if not re.search(f"[{UNSPACED}]", phrase):
        pattern = rf"(?<!\w)(?<!\d[.,:](?=\d)){pattern}(?!\w)(?!(?<=\d)[.,:]\d)"
    return bool(re.search(pattern, _folded(text)))


def first_word(text: str) -> str:
    """In lower case, without the punctuation around it."""
    return word[0] if (word := _WORD.search(_folded(text))) else ""


def first_time_s(text: str) -> float | None:
    """The first time that is written as m:ss or h:mm:ss."""
    if not (time := _TIME.search(text)):
        return None
    return 3600 * int(time[1] or 0) + 60 * int(time[2]) + float(time[3])


def first_number(text: str) -> float | None:
    """The first number that is not a time, in digits or in English words."""
    if not (number := _NUMBER.search(_TIME.sub("|", " ".join(_folded(text).split())))):
        return None
    first, rest = number[1], re.findall(r"\w+", number[2])
    value = float(_VALUES.get(first, _SCALES.get(first, first.replace(",", ""))))
    thousands, previous = 0.0, first
    for word in rest:
        if word == "hundred" and previous != "and":
            value *= _SCALES[word]
        elif word in _SCALES and previous != "and":
            thousands, value = thousands + value * _SCALES[word], 0.0
        elif previous in (*_SCALES, "and") or (
            previous in _TENS.split() and _VALUES.get(word, 10) < 10
        ):
            value += _VALUES.get(word, 0)
        else:  # another number begins, as in "two and three"
            break
        previous = word
    return thousands + value


def _folded(text: str) -> str:
    return text.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
