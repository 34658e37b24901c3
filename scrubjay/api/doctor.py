"""What this machine will run, and whether it does."""

import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from scrubjay.errors import ModelError, ScrubjayError
from scrubjay.index.catalog import disk_use
from scrubjay.index.listing import indexes
from scrubjay.models.hub import on_disk
from scrubjay.models.registry import OPENAI_WHISPER, ROLES, Models
from scrubjay.models.remote import is_remote
from scrubjay.settings import Settings


@dataclass(frozen=True)
class Machine:
    device: str
    precision: str
    profile: str
    threads: int
    home: str
    videos: int
    home_bytes: int
    free_bytes: int
    model_cache: str
    model_cache_bytes: int


@dataclass(frozen=True)
class Check:
    role: str
    model: str
    state: str  # ok, not downloaded or failed
    size_bytes: int = 0
    seconds: float = 0.0  # to load it and run it once
    error: str = ""


def machine(settings: Settings) -> Machine:
    models, home = Models(settings), settings.home
    runtime = models.runtime()
    return Machine(
        device=str(runtime.device),
        precision=str(runtime.half).removeprefix("torch."),
        profile=models.profile.name,
        threads=models.threads,
        home=str(home),
        videos=len(indexes(home)),
        home_bytes=disk_use(home),
        free_bytes=shutil.disk_usage(next(p for p in (home, *home.parents) if p.exists())).free,
        model_cache=str(settings.model_cache),
        model_cache_bytes=disk_use(settings.model_cache),
    )


def checks(settings: Settings, *, download: bool = False) -> Iterator[Check]:
    """Tries each role on one sample. After a run with `download`, nothing needs the network."""
    models = Models(settings)
    for role in ROLES:
        began, name = time.perf_counter(), str(models.given(role))
        try:
            name = models.name(role)
            named = isinstance(models.given(role), str | Path | None)
            on_hub = named and role != "ocr" and not is_remote(name)
            source = name.removeprefix(OPENAI_WHISPER)
            if on_hub and not download and on_disk(source, role) is None:
                yield Check(role, name, "not downloaded")
                continue
            if not models.try_out(role):
                raise ModelError(
                    f"It runs, but gets an easy sample wrong. Check that it suits the {role} role."
                )
        except ScrubjayError as error:
            yield Check(role, name, "failed", error=str(error))
        else:
            folder = on_disk(source, role) if on_hub else None
            yield Check(
                role, name, "ok", disk_use(folder) if folder else 0, time.perf_counter() - began
            )
