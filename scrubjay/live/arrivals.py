"""Alerts on who or what arrives, which fire once for each sighting."""

from collections.abc import Callable, Iterator, Sequence

from scrubjay.algorithms.tracking import box_of
from scrubjay.language.movers import Movers, movers_in
from scrubjay.records import Record
from scrubjay.settings import Polygon, Settings
from scrubjay.tooling.base import NEVER_SKIP, Feed, Tool
from scrubjay.tools.alerts import Condition, Firing
from scrubjay.tools.embedding import EMBEDDING
from scrubjay.tools.sightings.looks import is_of_sort
from scrubjay.tools.sightings.reading import SIGHTINGS, Sighting
from scrubjay.tools.sightings.zones import stands_in, zone_named

DISTANT = 0.1  # of the picture's size: smaller traffic is too far off to have arrived


class Arrivals(Tool):
    name, reads = f"alerts-{SIGHTINGS}", SIGHTINGS
    patience_s = NEVER_SKIP
    niceness = 0

    def __init__(
        self,
        conditions: Sequence[str],
        camera: str,
        settings: Settings,
        report: Callable[[Firing], None],
    ) -> None:
        """It takes those conditions that name a kind of thing, and at most its look and a zone."""
        self.conditions: dict[str, tuple[Movers, Polygon | None]] = {}
        self._report = report
        for condition in map(Condition.parse, conditions):
            text, zone = zone_named(condition.target, camera, settings)
            movers = movers_in(text)
            is_plain = movers.senses <= {"comes", "passes"} and not (
                movers.rest or movers.qualifier
            )
            if (
                condition.tracks[0] == EMBEDDING
                and movers.labels
                and is_plain
                and (movers.amount or 1) == 1
            ):
                self.conditions[condition.text] = movers, zone

    def observe(self, feed: Feed) -> Iterator[Record]:
        fired: dict[int, set[str]] = {}
        for record in feed.records():
            own, time_s = fired.setdefault(record.data["number"], set()), record.known_s or 0.0
            if record.text or not record.data["label"]:  # it is over
                del fired[record.data["number"]]
            for condition, (movers, zone) in self.conditions.items():
                sighting = Sighting.of(record, feed.view, feed.models)
                if condition not in own and sighting.label and _meets(sighting, movers, zone):
                    own.add(condition)
                    self._report(Firing(condition, time_s, "frames", ""))
                    yield Record(time_s, time_s, data={"condition": condition})


def _meets(sighting: Sighting, movers: Movers, zone: Polygon | None) -> bool:
    return (
        sighting.name in movers.labels
        and sighting.is_active  # a car that is parked has not arrived
        and (sighting.size > DISTANT or not sighting.is_vehicle)
        and (zone is None or any(stands_in(box_of(point), zone) for point in sighting.path))
        and movers.colour in ("", movers.colour and sighting.colour)
        and (not movers.sort or is_of_sort(movers.sort, sighting.vector, sighting.models))
    )
