"""Refusing a question or options that cannot be used, and tidying those that can."""

from typing import Any

from scrubjay.errors import InputError
from scrubjay.language.options import MAX_OPTIONS, without_letters
from scrubjay.text import printable, terms

MAX_QUESTION_CHARACTERS = 4000
MAX_OPTION_CHARACTERS = 2000


def checked_question(question: Any) -> str:
    if not isinstance(question, str) or not terms(question[:MAX_QUESTION_CHARACTERS]):
        raise InputError("The question is empty. Ask something, such as 'Who is speaking?'.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise InputError(
            f"The question has {len(question)} characters; the limit is {MAX_QUESTION_CHARACTERS}."
        )
    return " ".join(printable(question).split())


def checked_options(options: Any) -> list[str]:
    if not options:
        return []
    if not isinstance(options, list | tuple) or not 2 <= len(options) <= MAX_OPTIONS:
        raise InputError(f"Give the options as a list of 2 to {MAX_OPTIONS} texts, or give none.")
    texts = [printable(str(option)) for option in options]
    for text in texts:
        if not text.strip() or len(text) > MAX_OPTION_CHARACTERS:
            raise InputError(f"Each option needs 1 to {MAX_OPTION_CHARACTERS} characters.")
    return without_letters(texts)
