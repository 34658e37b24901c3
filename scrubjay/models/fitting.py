"""Scales for a model that has no table: its scores on the samples, matched to the default's."""

import hashlib
import json
import logging
import math
import threading
import uuid
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from scrubjay.models.calibration import ANCHORS, Scale
from scrubjay.models.hub import fetch, revision
from scrubjay.models.probes import VERSION, Probe, Scores

logger = logging.getLogger("scrubjay")

LEAST_ORDERED = 0.85  # of right and wrong pairs, the share in which the right one scores higher
UNCHANGED = Scale(0.0, 1.0)

# A fit takes a model's raw score to the default model's raw score of the same meaning.
_fits: dict[tuple[object, str], Scale] = {}
_locks: dict[tuple[object, str], threading.Lock] = {}
_held: list[object] = []  # objects that cannot say when they go, so that their ids are not reused


def composed(fit: Scale, default: Scale) -> Scale:
    return Scale(fit.zero + fit.unit * default.zero, fit.unit * default.unit)


def fit_of_object(probe: Probe, name: str, model: Any) -> Scale:
    """Kept for as long as the object lives, since nothing says what it will be the next time."""
    key = id(model), probe.name

    def measure() -> Scale:
        try:
            weakref.finalize(model, _fits.pop, key, None)
        except TypeError:
            _held.append(model)
        return _measured(probe, name, model) or UNCHANGED

    return _once(key, measure)


def fit_of_named(probe: Probe, name: str, cache: Path, load: Callable[[], Any]) -> Scale:
    """Kept in the cache, under the model's name and revision. A kept fit loads no model."""
    identity = [name, _revision(name, probe.role), VERSION]
    digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]
    path = cache / "calibration" / f"{digest}-{probe.name}.json"

    def measure() -> Scale:
        with suppress(OSError, ValueError, KeyError, TypeError):  # absent, or damaged
            kept = json.loads(path.read_bytes())
            if _is_sound(known := Scale(kept["zero"], kept["unit"])):
                return known
        if (found := _measured(probe, name, load())) is None:
            return UNCHANGED  # the cause may pass, so the next process tries again
        _save(path, {"model": name, **found._asdict()})
        return found

    return _once((path, probe.name), measure)


def fitted(
    scores: Scores, anchors: tuple[float, float], pivot: tuple[float, float] | None
) -> Scale | None:
    """The line through two points of known meaning. None if the scores tell nothing."""
    wrong, right = scores
    if not np.isfinite([*wrong, *right]).all() or (right[:, None] > wrong).mean() < LEAST_ORDERED:
        return None
    low, high = (float(wrong.mean()), anchors[0]), (float(right.mean()), anchors[1])
    if pivot and pivot[1] > anchors[1]:  # one point above both, so it is joined to their middle
        low, high = ((low[0] + high[0]) / 2, sum(anchors) / 2), pivot
    elif pivot:
        low = pivot
    unit = (high[0] - low[0]) / (high[1] - low[1])
    return fit if _is_sound(fit := Scale(low[0] - unit * low[1], unit)) else None


def _measured(probe: Probe, name: str, model: Any) -> Scale | None:
    cause = "it does not tell the right samples from the wrong ones"
    try:
        pivot = probe.pivot(model) if probe.pivot else None
        if fit := fitted(probe.run(model), ANCHORS[probe.name], pivot):
            return fit
    except Exception as error:  # a user's object may fail in any way, and still serve its purpose
        cause = f"{type(error).__name__}: {error}"
    logger.warning(
        "Cannot calibrate the %s model %s (%s). Its scores are read as the default model's are.",
        probe.role, name, cause,
    )  # fmt: skip
    return None


def _is_sound(fit: Scale) -> bool:
    return math.isfinite(fit.zero) and 0 < fit.unit < math.inf


def _once(key: tuple[object, str], measure: Callable[[], Scale]) -> Scale:
    with _locks.setdefault(key, threading.Lock()):
        if key not in _fits:
            _fits[key] = measure()
        return _fits[key]


def _revision(name: str, role: str) -> object:
    """A commit on the Hub, or the state of a folder's files."""
    folder = fetch(name, role)
    files = sorted(path for path in folder.iterdir() if path.is_file())
    return revision(name) or [(p.name, p.stat().st_size, p.stat().st_mtime_ns) for p in files]


def _save(path: Path, fields: dict[str, Any]) -> None:
    draft = path.with_suffix(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(json.dumps(fields))
        draft.replace(path)
    except OSError as error:
        logger.warning("Cannot keep a calibration in %s: %s.", path.parent, error.strerror)
