"""Workers that keep their models loaded, and take one video at a time."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from scrubjay.errors import InputError, ModelError
from scrubjay.models.registry import Models
from scrubjay.scale.connection import connected
from scrubjay.settings import Settings

ATTEMPTS = 3  # a video that kills this many workers is at fault
DEFAULT_CORES = 4  # for a worker; one video's tracks keep about this many busy

T = TypeVar("T")


class Worker:
    """Loaded models belong to the process, so they outlast each job."""

    def run(self, job: Callable[..., Any], *arguments: Any) -> Any:
        return job(*arguments)


def spread(
    address: str, job: Callable[[T, Settings], Any], items: Sequence[T], settings: Settings
) -> Iterator[tuple[T, Any, str]]:
    """Yields each item as it ends, with its result or why it has none."""
    if not items:
        return
    with connected(address) as ray:
        count, needs = shape([node["Resources"] for node in ray.nodes() if node["Alive"]], settings)
        settings = _for_workers(settings, needs["num_cpus"])
        kind = ray.remote(**needs)(Worker)
        waiting, attempts = deque(range(len(items))), Counter[int]()
        # A worker gets a video only once it has started, since a node that is gone leaves it no room.
        running: dict[Any, tuple[Any, int | None]] = {}

        def start_worker() -> None:
            worker = kind.remote()
            running[worker.run.remote(bool)] = worker, None

        for _ in range(min(count, len(items))):
            start_worker()
        idle: list[Any] = []
        left = len(items)
        while left:
            [ended], _ = ray.wait(list(running))
            worker, number = running.pop(ended)
            try:
                result, cause = ray.get(ended), ""
            except ray.exceptions.RayTaskError as error:
                if isinstance(error.cause, ModelError):  # every video would meet it
                    raise error.cause from None
                result, cause = None, str(error.cause) or type(error.cause).__name__
            except ray.exceptions.RayError as error:
                attempts[-1 if number is None else number] += 1
                if attempts[-1] >= ATTEMPTS * count:
                    raise ModelError(
                        f"Workers cannot start. Is Scrubjay on every node? {error}"
                    ) from None
                ray.kill(worker)
                start_worker()
                worker, result, cause = None, None, f"Its worker died {ATTEMPTS} times."
                if number is not None and attempts[number] < ATTEMPTS:
                    waiting.appendleft(number)
                    number = None
            idle += [worker] if worker else []
            while idle and waiting:
                worker, following = idle.pop(), waiting.popleft()
                running[worker.run.remote(job, items[following], settings)] = worker, following
            if number is not None:
                left -= 1
                yield items[number], result, cause


def shape(nodes: Sequence[dict[str, float]], settings: Settings) -> tuple[int, dict[str, int]]:
    """How many workers fit, and what each asks for. Where there are GPUs, each takes one."""
    with_gpu = [node for node in nodes if node.get("GPU") and settings.device != "cpu"]
    usable = with_gpu or [node for node in nodes if node.get("CPU")]
    room = [int(node.get("CPU", 0) // (node["GPU"] if with_gpu else 1)) for node in usable]
    cores = settings.threads or max(1, min([DEFAULT_CORES, *room]))
    fits = [int(node.get("CPU", 0) // cores) for node in usable]
    if with_gpu:
        fits = [min(count, int(node["GPU"])) for count, node in zip(fits, usable, strict=True)]
    if usable and not sum(fits):
        raise InputError(f"No node of the cluster has {cores} cores. Lower the threads setting.")
    # With only a head, one waiting worker makes an autoscaler add a node.
    return max(sum(fits), 1), {"num_cpus": cores, "num_gpus": int(bool(with_gpu))}


def _for_workers(settings: Settings, cores: int) -> Settings:
    """The driver's profile holds for all, or it could not read what they index."""
    profile = Models(settings).profile.name
    tools = [str(Path(name).expanduser().absolute()) for name in settings.tools]
    return settings.model_copy(update={"threads": cores, "profile": profile, "tools": tools})
