"""What asking and watching both need to know of a stream's index."""

import time

from scrubjay.errors import InputError
from scrubjay.index.store import Store
from scrubjay.index.view import FRAMES
from scrubjay.models.cast import Models
from scrubjay.tools.embedding import EMBEDDING

CATCH_UP_S = 1.5


def require_same_embedder(store: Store, models: Models, name: str) -> None:
    """Vectors from two models cannot be compared, and a stream cannot be watched again."""
    track = store.tracks().get(EMBEDDING)
    if track and (used := track.recipe.get("model")) not in (None, models.name("image_embedding")):
        raise InputError(
            f"The stream {name} was indexed with {used}. Set image_embedding_model to that, "
            "or watch it under a new name."
        )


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
