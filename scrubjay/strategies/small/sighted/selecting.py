"""Which sightings a question means."""

from collections.abc import Sequence

import numpy as np

from scrubjay.language.movers import Movers
from scrubjay.models.probes import yes_odds
from scrubjay.prompts import render
from scrubjay.strategies.case import Case
from scrubjay.tools.sightings.looks import is_of_sort
from scrubjay.tools.sightings.reading import Sighting, without_distant

RUNS, OUTRUNS = 2.0, 2.5  # in its own sizes a second, and against the usual pace
CONFIRMED = 0.6  # by the vision model


def matching(case: Case, movers: Movers, sightings: Sequence[Sighting]) -> list[Sighting]:
    return [
        sighting
        for sighting in sightings
        if not movers.labels or sighting.name in movers.labels
        if not movers.colour or sighting.colour == movers.colour
        if not movers.sort or is_of_sort(movers.sort, sighting.vector, case.models)
    ]


def active(sightings: Sequence[Sighting]) -> list[Sighting]:
    """Without the vehicles that only stand there."""
    return [sighting for sighting in sightings if sighting.is_active]


def nearby(case: Case, sightings: Sequence[Sighting]) -> list[Sighting]:
    return without_distant(case.view, case.models, case.span, sightings)


def running(sightings: Sequence[Sighting]) -> list[Sighting]:
    """Those that are quick in themselves, and beside the others."""
    usual = np.median([sighting.pace for sighting in sightings] or [0.0]) * (len(sightings) > 2)
    return [s for s in sightings if s.pace > max(RUNS, OUTRUNS * usual)]


def is_shown_to_be(case: Case, sighting: Sighting, thing: str) -> bool:
    ending, models = render("shows", thing=thing), case.models
    raw = case.view.remember(
        sighting.frame_s,
        ["shows", models.name("vision"), ending, sighting.box],
        lambda: yes_odds(models.vision, [sighting.crop], [ending])[0],
    )
    return models.scale("confirmation").probability(raw) > CONFIRMED
