"""What each track should be made with, and which stored tracks fall short of that."""

import hashlib
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from scrubjay.errors import MediaError
from scrubjay.index.store import Store, Track
from scrubjay.models.hub import revision
from scrubjay.models.profiles import hears_worse
from scrubjay.models.registry import Models
from scrubjay.tooling.base import Tool

EMBEDDER = "text_embedding"

Recipe = dict[str, Any]


def recipes(
    tools: Sequence[Tool], models: Models, path: Path | None, stored: Mapping[str, Track] = {}
) -> dict[str, Recipe]:
    """By track. Each covers the track that it reads, so a change redoes what follows from it."""
    made: dict[str, Recipe] = {}
    for tool in tools:
        try:
            own = {"tool": tool.name, "version": tool.version, **tool.recipe(models, path)}
        except OSError as error:
            raise MediaError(f"Cannot read {error.filename}: {error.strerror}.") from error
        if tool.on_demand:
            own["on_demand"] = True
        if upstream := made.get(tool.reads):
            own["reads"] = hashlib.sha256(json.dumps(upstream).encode()).hexdigest()[:12]
        own, track = json.loads(json.dumps(own)), stored.get(tool.track)
        made[tool.track] = track.recipe if track and _is_better(track, own, models) else own
    return made


def due_tools(
    tools: Sequence[Tool],
    tracks: Mapping[str, Track],
    models: Models,
    path: Path,
    until_s: float = math.inf,
) -> list[Tool]:
    """Those whose track is missing, stale, or not yet past `until_s`."""
    wanted, embedder = recipes(tools, models, path, tracks), models.name(EMBEDDER)
    return [
        tool
        for tool in tools
        if (track := tracks.get(tool.track)) is None
        or (track.recipe, track.embedder) != (wanted[tool.track], embedder)
        or not (track.complete or track.until_s > until_s)
    ]


def _is_better(track: Track, wanted: Recipe, models: Models) -> bool:
    """Whether it is a finished transcript that only a weaker default model would replace."""
    model = track.recipe.get("model")
    return (
        track.name == "speech"
        and track.complete
        and models.settings.speech_model is None
        and "model" in wanted
        and track.recipe == wanted | {"model": model}
        and not hears_worse(str(model), wanted["model"])
    )


def record_revisions(store: Store, tracks: Iterable[str]) -> None:
    """Of the models that made some tracks. They are kept apart, since a recipe's change redoes it."""
    stored = store.tracks()
    models = {t: (stored[t].recipe.get("model"), stored[t].embedder) for t in tracks if t in stored}
    found = {t: {m: revision(m) for m in own if m and revision(m)} for t, own in models.items()}
    store.set_fact("revisions", store.fact("revisions", {}) | found)
