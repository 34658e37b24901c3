"""Asking the vision model whether a frame really shows a thing."""

import math

from scrubjay.index.view import View
from scrubjay.models.registry import Models
from scrubjay.prompts import render


def shows(view: View, models: Models, time_s: float, thing: str) -> float:
    """The log-odds of "yes"."""

    def ask() -> float:
        image = view.picture(time_s)
        yes, no = models.vision.choose([image], [ending], ["Yes", "No"])[0]
        return math.log((yes + 1e-3) / (no + 1e-3))

    ending = render("shows", thing=thing)
    return view.remember(time_s, ["shows", models.name("vision"), ending], ask)
