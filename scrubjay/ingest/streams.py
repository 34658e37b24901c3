"""What asking and watching both need to know of a stream's index."""

import time
from collections.abc import Callable

from scrubjay.errors import InputError
from scrubjay.index.store import Store
from scrubjay.index.view import FRAMES
from scrubjay.models.registry import Models
from scrubjay.records import Record
from scrubjay.tools.embedding import EMBEDDING

CATCH_UP_S = 1.5
MIN_UNFINISHED_S = 1.0
HAS_SOUND = "has_sound"  # the fact that tells whether the last connection brought any
UNFINISHED = {
    "speech": "Speech was not transcribed",
    "text": "On-screen text was not read",
    EMBEDDING: "The picture was not indexed",
}


def require_same_embedder(store: Store, models: Models, name: str) -> None:
    """Vectors from two models cannot be compared, and a stream cannot be watched again."""
    track = store.tracks().get(EMBEDDING)
    if track and (used := track.recipe.get("model")) not in (None, models.name("image_embedding")):
        raise InputError(
            f"The stream {name} was indexed with {used}. Set image_embedding_model to that, "
            "or watch it under a new name."
        )


def unfinished_gaps(store: Store) -> list[Record]:
    """What had arrived but was not yet indexed when a watch was killed, as a gap in each track."""
    tracks, has_sound = store.tracks(), store.fact(HAS_SOUND, True)
    end_s = max((track.until_s for track in tracks.values()), default=0.0)
    return [
        Record(track.until_s, end_s, data={"why": "indexing was cut short", "track": name})
        for name, track in tracks.items()
        if name in UNFINISHED and (has_sound or name != "speech")
        if not track.complete and end_s - track.until_s > MIN_UNFINISHED_S
    ]


def describe_gap(gap: Record, clock: Callable[[float], str]) -> str:
    missing = UNFINISHED.get(gap.data.get("track", ""), "Nothing was recorded")
    return f"{missing} from {clock(gap.start_s)} to {clock(gap.end_s)} ({gap.data['why']})."


def newest_s(store: Store) -> float:
    """The time of the newest frame, after a short wait for its embedding and text."""
    tracks = store.tracks()
    if FRAMES not in tracks:
        return max((track.until_s for track in tracks.values()), default=0.0)
    now_s, deadline = tracks[FRAMES].until_s, time.monotonic() + CATCH_UP_S
    while time.monotonic() < deadline and any(
        track.until_s < now_s and not track.complete
        for track in tracks.values()
        if track.name in (EMBEDDING, "text")
    ):
        time.sleep(0.03)
        tracks = store.tracks()
    return now_s
