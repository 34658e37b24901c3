"""Each person, vehicle or animal that a fixed camera sees: when it came and left, and its path.

While one is in view, a record without text now and then gives its path so far. When it is over, a
last record gives it whole, with a description and its best crop's embedding.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from scrubjay.algorithms.tracking import Tracklet, box_of
from scrubjay.clock import format_time
from scrubjay.evidence import Evidence
from scrubjay.models.registry import Models
from scrubjay.records import Record, Span
from scrubjay.tooling.base import Feed, Inquiry, Tool
from scrubjay.tools.sightings.kinds import KNOWN
from scrubjay.tools.sightings.looks import clarity, colour_of, cropped, described, name_of
from scrubjay.tools.sightings.reading import MOVING_NEWS_S, SIGHTINGS, STILL_NEWS_S, sightings_in

if TYPE_CHECKING:
    from scrubjay.media.picture import Picture

SIDE, CROP_SIDE = 960, 224  # pixels
CLEARER = 1.2  # how much better a new crop must be
MAX_EVIDENCE = 40


class Sightings(Tool):
    name = SIGHTINGS
    description = (
        "Lists each person, vehicle and animal that a fixed camera saw come and go, for counts, "
        "arrivals, stays and directions."
    )
    reads = "picture"
    on_demand = True
    patience_s = 0.75
    niceness = 5

    def recipe(self, models: Models, path: Path | None) -> Mapping[str, Any]:
        return {"model": models.name("tracking"), "crops": models.name("image_embedding")}

    def observe(self, feed: Feed) -> Iterator[Record]:
        from scrubjay.algorithms.motion import SIZE
        from scrubjay.tools.sightings.following import Follower, is_confirmed

        state, time_s = feed.state, feed.start_s
        saved = {name: state[name] for name in Follower.__dataclass_fields__ if name in state}
        follower = Follower(**saved, tracklets=[Tracklet(**own) for own in state.get("own", ())])
        for time_s, picture in feed.looks():
            ended = follower.step(
                time_s,
                picture.glance(SIZE),
                lambda picture=picture: feed.models.tracking.find(picture.image(SIDE)),  # type: ignore[misc]
            )
            for tracklet in ended:
                yield from _ending(feed, tracklet, time_s, left=True)
            for tracklet in follower.tracklets:
                if tracklet.path[-1][0] == time_s:
                    _keep_crop(state, tracklet, picture)
                if is_confirmed(tracklet) and _has_news(state, tracklet, time_s):
                    yield _record(tracklet, tracklet.label, time_s)
            if ended or follower.searched_s == time_s or follower.tracklets:
                state["own"] = [asdict(tracklet) for tracklet in follower.tracklets]
            state.update({k: v for k, v in vars(follower).items() if k != "tracklets"})
        for tracklet in follower.tracklets:
            yield from _ending(feed, tracklet, time_s, left=tracklet.is_missing)

    def gather(self, inquiry: Inquiry) -> Iterator[Evidence]:
        from scrubjay.tools.sightings.fixed import is_fixed

        view, plan = inquiry.view, inquiry.plan
        # Talk in front of a camera seldom says how many came and went.
        may_be_told = plan.goal != "individuals" and (plan.source != "seen" or plan.goal == "scene")
        is_told = may_be_told and len(view.records("speech", inquiry.span)) > 2
        if is_told or not is_fixed(view, Span(view.from_s, view.now_s)):
            return
        inquiry.observe()
        found = sightings_in(view, inquiry.models, inquiry.span)
        movers = [sighting for sighting in found if sighting.is_active]
        lines = [
            f"{format_time(s.came_s)} to {format_time(s.end_s)}: {s.name}, going {s.heading()}"
            for s in movers[-MAX_EVIDENCE:]
        ]
        text = "\n".join([f"Things that came and went: {len(movers)}", *lines])
        yield Evidence(start_s=inquiry.span.start_s, end_s=inquiry.span.end_s, text=text, score=0.3)


def _keep_crop(state: dict[str, Any], tracklet: Tracklet, picture: "Picture") -> None:
    notes = state.setdefault(f"notes-{tracklet.number}", {"clarity": 0.0})
    is_only_motion = tracklet.is_missing and tracklet.label in KNOWN and notes["clarity"]
    if clarity(tracklet.box) >= CLEARER * notes["clarity"] and not is_only_motion:
        crop = cropped(picture.image(SIDE), tracklet.box)
        crop.thumbnail((CROP_SIDE, CROP_SIDE))
        state[f"crop-{tracklet.number}"], notes["clarity"] = np.asarray(crop), clarity(tracklet.box)


def _has_news(state: dict[str, Any], tracklet: Tracklet, time_s: float) -> bool:
    notes = state[f"notes-{tracklet.number}"]
    if "told" in notes:
        has_moved = box_of(notes["told"]).iou(tracklet.box) < 0.7
        if time_s - notes["told"][0] < (MOVING_NEWS_S if has_moved else STILL_NEWS_S):
            return False
    notes["told"] = [time_s, *tracklet.path[-1][1:]]
    return True


def _ending(feed: Feed, tracklet: Tracklet, time_s: float, *, left: bool) -> Iterator[Record]:
    crop, notes = (feed.state.pop(f"{kind}-{tracklet.number}") for kind in ("crop", "notes"))
    if "told" not in notes:
        return
    models = feed.models
    [vector] = models.image_embedding.embed_images([Image.fromarray(crop)])
    if name := name_of(tracklet.label, vector, models):
        text = described(name, colour_of(name, vector, models))
        yield _record(tracklet.without_wake(), name, time_s, text=text, vector=vector, left=left)
    else:
        yield _record(tracklet, "", time_s)  # which withdraws its earlier records


def _record(
    tracklet: Tracklet, label: str, time_s: float, *, left: bool = False, **fields: Any
) -> Record:
    data = {"number": tracklet.number, "label": label, "path": list(tracklet.path), "left": left}
    return Record(tracklet.path[0][0], tracklet.seen_s, data=data, known_s=time_s, **fields)
