"""The small models that judge and read know English alone, so other text is translated for them."""

from functools import lru_cache

from scrubjay.models.registry import Models
from scrubjay.prompts import render
from scrubjay.text import is_english, terms

MAX_TOKENS = 128
SAME_MEANING = 0.7  # the least likeness between a text and its translation


@lru_cache(maxsize=64)
def in_english(text: str, models: Models, *, is_foreign: bool = False) -> str | None:
    """None if the text model cannot translate it."""
    if not is_foreign and is_english(text):
        return text
    english = models.text.generate([render("translate", text=text)], MAX_TOKENS)
    return english if is_faithful(text, english, models) else None


def is_faithful(text: str, english: str, models: Models) -> bool:
    """As the multilingual embedding judges a translation."""
    if terms(english) in ([], terms(text)) or not is_english(english):
        return False
    original, translated = models.embed_text([text, english])
    return models.scale("text_likeness").apply(float(original @ translated)) > SAME_MEANING
