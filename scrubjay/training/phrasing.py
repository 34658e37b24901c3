"""Drawing labelled questions from the templates in `phrasings/`. docs/training.md has the syntax."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from scrubjay.models.parse import LABELS, word_spans

FOLDER = Path(__file__).with_name("phrasings")
LETTERS = {
    "s": "subject", "t": "topic", "h": "person", "p": "speaker", "w": "time", "a": "anchor",
    "i": "item", "o": "object", "b": "landmark", "l": "place", "v": "action", "c": "context",
    "j": "joint", "2": "second", "r": "reference", "m": "owner", "x": "auxiliary", "n": "actor",
}  # fmt: skip
TYPO_SHARE, LOWER_SHARE, UNMARKED_SHARE = 0.15, 0.45, 0.4

_LABEL_OF = {value: name for name, values in LABELS.items() for value in values}
_SYNTAX = re.compile(r"<[^>]+>|@\w+|\[\w+ |[\]{}()|]|[^<@\[\]{}()|]+")
_SLOT = re.compile(r"<(\w+)(?:\+(\w+))?(?::(\w+))?>")
_SHORT = {"what": "wat", "you": "u", "are": "r", "the": "teh", "about": "abt", "does": "dose"}

Piece = tuple[str, str]  # some text, and the letters of its tags


@dataclass
class Rule:
    draws: int = 0  # how many examples each of its lines gives
    labels: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Example:
    text: str
    tags: list[set[str]]  # of each word
    labels: dict[str, str]


def examples(folder: Path = FOLDER) -> Iterator[Example]:
    """Each line has its own seed, so that a new line leaves the other examples as they were."""
    rules = _rules(folder)
    for rule in rules.values():
        for line in rule.lines:
            for draw in range(rule.draws):
                chance, labels = random.Random(f"{line} {draw}"), list[str]()
                pieces = _expand(line, "", rules, chance, labels)
                yield _example(pieces, labels + rule.labels, rules, chance)


def _rules(folder: Path) -> dict[str, Rule]:
    rules: dict[str, Rule] = {}
    for path in sorted(folder.glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            if line.startswith("== "):
                name, *rest = line[3:].split()
                draws = int(rest.pop(0)) if rest and rest[0].isdecimal() else 0
                rule = rules[name] = Rule(draws, rest)
            elif line.strip() and not line.startswith("#"):
                rule.lines += _alternatives(line)
    return rules


def _alternatives(text: str) -> list[str]:
    found, depth = [""], 0
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        if letter == "|" and not depth:
            found.append("")
        else:
            found[-1] += letter
    return [alternative.strip() for alternative in found]


def _expand(
    template: str, tags: str, rules: dict[str, Rule], chance: random.Random, labels: list[str]
) -> list[Piece]:
    while group := re.search(r"\(([^()]*)\)", template):
        template = (
            template[: group.start()] + chance.choice(group[1].split("|")) + template[group.end() :]
        )
    pieces: list[Piece] = []
    opened = [tags]
    for token in _SYNTAX.findall(template):
        if slot := _SLOT.fullmatch(token):
            rule = rules[slot[1]]
            line = _inflected(chance.choice(rule.lines), slot[2] or "")
            pieces += _expand(line, opened[-1] + (slot[3] or ""), rules, chance, labels)
            labels += rule.labels
        elif token[0] == "@":
            labels.append(token[1:])
        elif token[0] in "[{":
            opened.append(opened[-1] + (token[1:-1] or "s"))
        elif token in "]}":
            opened.pop()
        else:
            pieces.append((token, opened[-1]))
    return pieces


def _inflected(line: str, ending: str) -> str:
    """The ending goes at the star, or else last."""
    stem, _, rest = line.partition("*")
    if ending in ("s", "ed") and re.search("[^aeou]y$", stem):
        stem = stem[:-1] + ("ie" if ending == "s" else "i")
    elif ending == "s" and re.search("(s|x|sh|ch)$", stem):
        stem += "e"
    elif ending in ("ed", "ing"):
        stem = stem.removesuffix("e")
    return stem + ending + rest


def _example(
    pieces: list[Piece], labels: list[str], rules: dict[str, Rule], chance: random.Random
) -> Example:
    """The first value that a template gives a label holds. Its words may imply the others."""
    asked = set(re.findall(r"\w+", " ".join(t for t, tags in pieces if "c" not in tags).lower()))
    implied = [v for v in _LABEL_OF if asked & set(rules.get(f"implies_{v}", Rule()).lines)]
    if {"seen", "words"} <= set(implied):
        implied.insert(0, "either")
    chosen = {name: values[0] for name, values in LABELS.items()}
    chosen |= {_LABEL_OF[value]: value for value in reversed(labels + implied)}

    slips = chance.random() < TYPO_SHARE
    text, letters = "", list[str]()
    for piece, tags in pieces:
        for letter in (
            re.sub(r"[a-z]{3,}", lambda m: _typed(m[0], chance), piece) if slips else piece
        ):
            if letter in ",.?" and text.endswith(" "):
                text, letters = text[:-1], letters[:-1]
            if letter != " " or (text and text[-1] != " "):
                text, letters = text + letter, [*letters, tags]
    text = text.rstrip()
    if chance.random() < UNMARKED_SHARE:
        text = text.rstrip("?.")
    elif text[-1].isalnum() or text[-1] in "'\"":
        text, letters = text + "?", [*letters[: len(text)], ""]
    text = text.lower() if chance.random() < LOWER_SHARE else text[0].upper() + text[1:]
    return Example(text, [{LETTERS[c] for c in letters[i]} for i, _ in word_spans(text)], chosen)


def _typed(word: str, chance: random.Random) -> str:
    """One word in five has a letter dropped, doubled or swapped."""
    if chance.random() > 0.2:
        return word
    i = chance.randrange(1, len(word) - 1)
    slips = [word[:i] + word[i + 1 :], word[:i] + word[i] + word[i:]]
    slips.append(word[:i] + word[i + 1] + word[i] + word[i + 2 :])
    return chance.choice(slips + 3 * [_SHORT[word]] if word in _SHORT else slips)
