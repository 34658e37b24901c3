"""Reading text files, and splitting text into the terms that search and answers compare."""

import math
import re
import unicodedata
from pathlib import Path

from scrubjay.errors import InputError

ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "koi8-r", "cp874",
    *(f"cp{page}" for page in range(1250, 1259)), "gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949",
)  # fmt: skip
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Han
_TERM = re.compile(rf"[{UNSPACED}]+|(?:(?![{UNSPACED}])[^\W_]|[\u0900-\u0dff])+")
_ACCENT = re.compile("[\u0300-\u036f]")
_CONTROL = re.compile(
    "\x1b\\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_DETACHED = re.compile(r" ('(?:s|m|d|ll|re|ve)\b)")  # transcribers write "it 's"
_FILLER = re.compile(
    r"(?i)(?<![\w'-])(?:mm ?- ?hmm|uh ?- ?huh|u+[hm]+|erm?|[ae]h|hm+|(?<!\d )mm+)(?![\w'-]),?"
    r"|(?:^|,) ?(?:you know|I mean),|\{[a-z]+\}"
)
_FALSE_START = re.compile(
    r"(?<![\w'./$-])([b-hj-z]|[bcdfgpstw][hlr]) (?=\1[a-z]{2})"
)  # "the sh shared"
_STUTTER = re.compile(
    r"(?i)(?<![\w'])(?!(?:had|that|minus|dash|dot|slash"
    r"|oh|zero|one|two|three|four|five|six|seven|eight|nine) )"  # these are doubled on purpose
    r"((?:[a-z']+ ){0,3}?[a-z']{2,}|[ai])(?:,? \1)+(?![\w'])"
)

STOPWORDS = frozenset(
    """a about above after again all also am an and any are as at be been before being below
    between both but by can could did do does doing down during each for from had has have having
    he her here hers him his how i if in into is it its just many may me might much my of off on
    once one or our out over s she should so some such t than that the their them then there these
    they this those through to too under until up us was we were what when where which while who
    whom whose why will with would you your""".split()  # noqa: SIM905
)
_ENGLISH_WORDS = {"what", "which", "who", "where", "when", "why", "how", "the", "does", "did", "is"}
_FOREIGN_WORDS = frozenset(
    """que quien donde cuando cual cuanto cuantos cuantas cuanta como el los quel quelle quels
    qui quand pourquoi combien est les wer wo wann warum wie welche welcher der das ist qual quem
    onde quando quantos chi dove che perche wat waar het""".split()  # noqa: SIM905
)


def read_bytes(path: Path, *, max_bytes: int) -> bytes:
    try:
        if (size := path.stat().st_size) > max_bytes:
            raise InputError(
                f"{path} is {size / 1e6:.0f} MB; the limit is {max_bytes / 1e6:.0f} MB."
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_text(path: Path, *, max_bytes: int) -> str:
    """A text file's content, in whatever encoding it was saved, with Unix line ends."""
    import chardet

    data = read_bytes(path, max_bytes=max_bytes)
    found = chardet.detect(
        data, max_bytes=max_bytes, prefer_superset=True, include_encodings=ENCODINGS
    )
    try:
        text = data.decode(found["encoding"] or "utf-8")
    except UnicodeError:
        raise InputError(f"{path} is not text in a known encoding. Save it as UTF-8.") from None
    return re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff"))


def terms(text: str) -> list[str]:
    """Words without case or accents. Scripts that use no spaces give pairs of characters."""
    folded = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    found: list[str] = []
    for word in _TERM.findall(unicodedata.normalize("NFC", folded)):
        if re.match(f"[{UNSPACED}]{{2}}", word):
            found += [word[i : i + 2] for i in range(len(word) - 1)]
        else:
            found.append(word)
    return found


def keywords(text: str) -> list[str]:
    """The distinct terms that carry meaning, in order."""
    return [term for term in dict.fromkeys(terms(text)) if term not in STOPWORDS]


def rarity(having: int, of: int) -> float:
    """A term's weight, when so many of the records have it."""
    return math.log(1 + (of + 1) / (having + 1))


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return _CONTROL.sub("", text)


def is_english(text: str, *, lenient: bool = False) -> bool:
    """A rough test for questions. `lenient` asks only for Latin letters, as on a sign."""
    words = terms(text)
    if sum(word.isascii() for word in words) < len(words) / 2:
        return False
    return lenient or not _FOREIGN_WORDS & set(words) or bool(_ENGLISH_WORDS & set(words))


def split_sentences(text: str) -> list[str]:
    """Of a model's reply. A last one that was cut short is dropped, unless it is the only one."""
    parts = [" ".join(part.split()) for part in re.split(r"(?<=[.!?])\s+", text) if terms(part)]
    return parts[:-1] if len(parts) > 1 and parts[-1][-1] not in ".!?\"'”" else parts


def first_sentence(text: str) -> str:
    """Of a model's reply. A few words lose their full stop."""
    sentence = re.split(r"(?<=[.!?])\s", text.removeprefix("Answer:").strip())[0]
    return sentence.rstrip(".") if len(sentence.split()) < 5 else sentence


def fluent(text: str) -> str:
    """Speech without its hesitations and stutters. No word that carries meaning is changed."""
    text = _FILLER.sub(" ", _DETACHED.sub(r"\1", text))
    text = _STUTTER.sub(r"\1", _FALSE_START.sub("", " ".join(text.split())))
    text = re.sub(r"\s*,[\s,]*([,.?!])|\s+([,.?!])(?!\w)", r"\1\2", text).strip(" ,")
    return text[:1].upper() + text[1:] if terms(text) else ""
