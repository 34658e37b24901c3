"""Fields that several benchmarks write alike."""

import ast
import json
import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS
from typing import Any

from scrubjay.language.options import without_letters


def as_list(value: Any) -> list[Any]:
    """A list, or a cell that holds one: as JSON, as Python writes it, or split by | or lines."""
    if not isinstance(value, str):
        return [] if value is None else list(value) if isinstance(value, Sequence) else [value]
    if value.startswith("[") and value.endswith("]"):
        try:
            return json.loads(value)
        except ValueError:
            return list(ast.literal_eval(value.translate(str.maketrans("“”", '""'))))
    return [item.strip() for item in re.split(r"[|\n]", value) if item.strip()]


def choices(options: Any) -> list[str]:
    texts = without_letters([str(option) for option in as_list(options)][: len(LETTERS)])
    if len(texts) < 2 or not all(texts) or len(as_list(options)) > len(LETTERS):
        raise ValueError(f"it needs 2 to {len(LETTERS)} options, none of them empty")
    return texts


def letters_of(answer: Any, options: Sequence[str]) -> list[str]:
    """The letters that are right, from a letter or an option's text. Duplicates are all right."""
    text = str(answer).strip()
    letter = re.fullmatch(r"\(?([A-Za-z])[.)]?", text)
    if letter and letter[1].upper() in LETTERS[: len(options)]:
        text = options[LETTERS.index(letter[1].upper())]
    return letters_by_text(text, options)


def letters_by_text(text: str, options: Sequence[str]) -> list[str]:
    wanted = text.strip().casefold()
    found = [LETTERS[i] for i, option in enumerate(options) if option.casefold() == wanted]
    if not found:
        raise ValueError(f"the answer {text!r} is not among the options")
    return found


def letter_at(index: Any, options: Sequence[str]) -> list[str]:
    if not 0 <= int(index) < len(options):
        raise ValueError(f"the answer's index, {index}, is not that of an option")
    return [LETTERS[int(index)]]
