"""Asking the vision model what a frame shows, and whether it really shows a thing."""

from scrubjay.index.view import View
from scrubjay.models.probes import yes_odds
from scrubjay.models.registry import Models
from scrubjay.prompts import render
from scrubjay.text import first_sentence

DESCRIPTION_TOKENS = 32


def shows(view: View, models: Models, time_s: float, thing: str) -> float:
    """The probability that it does."""
    ending = render("shows", thing=thing)
    raw = view.remember(
        time_s,
        ["shows", models.name("vision"), ending],
        lambda: yes_odds(models.vision, [view.picture(time_s)], [ending])[0],
    )
    return models.scale("confirmation").probability(raw)


def description(view: View, models: Models, time_s: float, prompt: str = "describe") -> str:
    """One sentence. `prompt` names the template that asks for it."""
    ask = render(prompt)
    return view.remember(
        time_s,
        ["describe", models.name("vision"), ask],
        lambda: first_sentence(
            models.vision.generate([view.picture(time_s), ask], DESCRIPTION_TOKENS)
        ),
    )
