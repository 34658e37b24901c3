"""A stream being watched in the background, which can be asked as it runs."""

import logging
import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL.Image import Image

from scrubjay.api.asking import Conversation
from scrubjay.clock import format_time, format_wall
from scrubjay.errors import InputError, StoreError
from scrubjay.evidence import Answer
from scrubjay.graph.ask import build_graph
from scrubjay.index.cache import Cache
from scrubjay.index.segments import RECORDING
from scrubjay.index.view import FRAMES
from scrubjay.ingest.pipeline import run_pipeline
from scrubjay.ingest.run import Run
from scrubjay.ingest.streams import HAS_SOUND
from scrubjay.live.arrivals import Arrivals
from scrubjay.live.camera import Camera
from scrubjay.live.notify import Alert, Notifier
from scrubjay.live.sources import SLEPT, Connection, Pushed
from scrubjay.media.streams import Address, StreamError
from scrubjay.models.registry import Models
from scrubjay.records import Floats, Sound
from scrubjay.settings import Settings
from scrubjay.text import terms
from scrubjay.toolbox import Tools, assemble, observers
from scrubjay.tools.alerts import Firing, alert_tools
from scrubjay.tools.sightings import Sightings

logger = logging.getLogger("scrubjay")

FIRST_RETRY_S, LONGEST_RETRY_S = 0.5, 30.0
HEALTHY_S = 10.0  # a connection that lasts this long resets the back-off
EXPIRE_EVERY_S = 10.0
FOR_QUESTIONS = ("text_embedding", "relevance", "reader", "text", "vision", "vqa")
ROLES_BY_TOOL = {
    "embedding": "image_embedding",
    "ocr": "ocr",
    "asr": "speech",
    "sightings": "tracking",
}


@dataclass(frozen=True)
class Status:
    connected: bool
    newest_s: float  # how far the stream has got
    indexed_s: dict[str, float]  # and each track
    skipped_s: dict[str, float]  # seconds of input that each track left out to keep up
    reconnections: int


class Session:
    """Starts watching at once. `source` is an address, "webcam", a file, or None to `push`.

    A file is replayed at its own pace, or followed if it is still growing. With `realtime=False`
    input is taken as fast as it comes, and nothing is skipped.
    """

    def __init__(
        self,
        source: str | os.PathLike[str] | None = None,
        *,
        name: str | None = None,
        audio: bool = True,
        follow: bool = False,
        realtime: bool = True,
        record: bool = True,
        alerts: Sequence[str] = (),
        on_alert: Callable[[Alert], None] | None = None,
        webhook: str | None = None,
        settings: Settings | None = None,
        tools: Tools = (),
    ) -> None:
        settings, tools = settings or Settings(), list(tools)
        alerts = [alerts] if isinstance(alerts, str) else alerts
        if not all(map(terms, alerts)):
            raise InputError("An alert needs a condition, such as 'a dog is in the room'.")
        address, certificate = None, settings.camera_certificate
        if source is not None:
            address = Address.parse(os.fspath(source), follow=follow, certificate=certificate)
        self.name = name or (address.name if address else time.strftime("pushed-%Y%m%d-%H%M%S"))
        self.alerts: list[Alert] = []
        self.graph = build_graph(settings, tools)
        self._address, self._audio, self._models = address, audio, Models(settings)
        self._path = address.path if address else None
        self._realtime, self._record = realtime, record and self._path is None
        self._paced = realtime and not (address and address.follow)
        self._notifier = Notifier(on_alert, webhook)
        watching = [t for t in assemble(settings, tools) if audio or t.reads != "sound"]
        arrivals = Arrivals(alerts, self.name, settings, self._report)
        if arrivals.conditions and any(type(tool) is Sightings for tool in watching):
            watching.append(arrivals)
            alerts = [text for text in alerts if text not in arrivals.conditions]
        watching += alert_tools(alerts, self._report)
        self._tools = observers(watching, captions=True, on_demand=True)
        self._stop, self._started = threading.Event(), threading.Event()
        self._ended = threading.Event()
        self._run: Run | None = None
        self._skipped_s: defaultdict[str, float] = defaultdict(float)  # over all connections
        self._reconnections = 0
        self._has_sound: bool | None = None
        self._expired_at = time.monotonic()
        self._error: BaseException | None = None

        if address:  # a wrong address fails now, not after the models have loaded
            with closing(Connection(address, self._stop, audio=audio)) as trial:
                audio = trial.has_sound
        self._load_models(audio=audio and address is not None)
        self._camera = Camera(self.name, self._models, realtime=realtime, is_file=bool(self._path))
        self._pushed = Pushed(self._stop, self._camera.clock if realtime else None)
        threading.Thread(target=self._watch, name="scrubjay-watch", daemon=True).start()
        self._started.wait()
        if self._error:
            self.close()

    def ask(
        self, question: str, options: Sequence[str] | None = None, at: float | str | None = None
    ) -> Answer:
        self._settle()
        return self.conversation().ask(question, options, at)

    def conversation(self) -> Conversation:
        """For questions that follow up on each other."""
        return Conversation(self.name, settings=self._models.settings, graph=self.graph)

    def push(self, image: Image | np.ndarray, time_s: float | None = None) -> None:
        """Shows a frame from now on. With `realtime=False`, give its time."""
        self._pushed.push(image, self._time_of(time_s))

    def push_sound(self, samples: Floats, time_s: float | None = None) -> None:
        """Mono floats at 16 kHz, which start at `time_s` or have just ended."""
        sound = Sound(0.0, np.array(samples, np.float32).reshape(-1))
        start_s = self._time_of(time_s) - (sound.end_s if time_s is None else 0)
        self._pushed.put(sound._replace(start_s=max(start_s, 0.0)))

    @property
    def status(self) -> Status:
        run = self._run
        return Status(
            connected=bool(run and "source" in run.running),
            newest_s=run.newest_s if run else 0.0,
            indexed_s=dict(run.marks) if run else {},
            skipped_s=dict(self._skipped_s),
            reconnections=self._reconnections,
        )

    def wait(self, timeout_s: float | None = None) -> bool:
        """Whether the source has ended. Raises what stopped the session, if anything did."""
        ended = self._ended.wait(timeout_s)  # Ctrl-C inside `join` marks a thread as ended
        if error := self._error:
            self._error = None
            raise error
        return ended

    def close(self) -> None:
        """Stops, and finishes indexing what has arrived. The stream can still be asked."""
        self._stop.set()
        self.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _time_of(self, time_s: float | None) -> float:
        if self._address:
            raise InputError("Only a session opened with no source takes pushed input.")
        if (time_s is None) != self._realtime:
            raise InputError("Give time_s if, and only if, the session has realtime=False.")
        return max(self._camera.clock(), self._pushed.pushed_s) if time_s is None else time_s

    def _load_models(self, *, audio: bool) -> None:
        """Before the first frame, or its seconds would be skipped while they load."""
        names = {tool.name for tool in self._tools if audio or tool.reads != "sound"}
        for role in [*FOR_QUESTIONS, *(r for t, r in ROLES_BY_TOOL.items() if t in names)]:
            self._models.warm_up(role)
        self._models.parser.parse("Who is there?")

    def _settle(self) -> None:
        """Lets what has been pushed or decoded so far reach the index."""
        run, deadline = self._run, time.monotonic() + (1.0 if self._paced else 60.0)
        goal_s = max(run.newest_s, self._pushed.pushed_s) if run else 0.0
        tracks = [FRAMES] if self._paced else [FRAMES, "embedding", "text", "sightings"]
        while run and time.monotonic() < deadline:
            if all(t not in run.running or run.marks[t] > goal_s for t in tracks):
                break
            time.sleep(0.02)

    def _watch(self) -> None:
        why, wait_s = "not being watched", FIRST_RETRY_S
        try:
            while not self._stop.is_set():
                began = time.monotonic()
                try:
                    failure = self._watch_once(why)
                except StreamError as error:
                    if not self._started.is_set():
                        raise
                    failure = error
                else:
                    if failure is None:
                        break
                    if (why := failure.cause) == SLEPT:
                        continue
                    wait_s = FIRST_RETRY_S if time.monotonic() - began > HEALTHY_S else wait_s
                logger.warning("%s: %s. Trying again in %.1f s.", self.name, failure.cause, wait_s)
                self._stop.wait(wait_s)
                wait_s = min(2 * wait_s, LONGEST_RETRY_S)
        except Exception as error:  # raised again in the caller's thread
            self._error = error
        finally:
            self._stop.set()
            try:
                self._notifier.close()
                self._camera.close(keep_empty=self._address is None and self._error is None)
            finally:
                self._ended.set()
                self._started.set()

    def _watch_once(self, why: str) -> StreamError | None:
        camera, address = self._camera, self._address
        source = Connection(address, self._stop, audio=self._audio) if address else self._pushed
        with closing(source):
            start_s = camera.resume(self._tools, why)
            camera.store.set_fact("replayed", self._path and [str(self._path.absolute()), start_s])
            recording = camera.folder / RECORDING if self._record else None
            source.begin(start_s, recording, realtime=self._realtime)
            if self._run:
                self._reconnections += 1
            run = Run(camera.store, self._models, None, paced=self._paced, newest_s=start_s)
            run.skipped_s, self._run = self._skipped_s, run
            starts_s = dict.fromkeys((tool.track for tool in self._tools), start_s)
            run_pipeline(run, self._tools, source, starts_s, lambda: self._tend(source))
        camera.expire(recording=False)
        return source.failure

    def _tend(self, source: Connection | Pushed) -> None:
        self._started.set()
        if source.has_sound != self._has_sound:
            self._has_sound = source.has_sound
            self._camera.store.set_fact(HAS_SOUND, self._has_sound)
        if (run := self._run) and run.failures:
            for track in list(run.failures):
                failure = run.failures.pop(track)
                if track in ("source", FRAMES) or isinstance(failure, StoreError):
                    raise failure
                logger.error("The %s track has stopped: %s", track, failure)
                failed = self._camera.store.fact("failures", {})
                self._camera.store.set_fact("failures", failed | {track: str(failure)})
        if time.monotonic() - self._expired_at > EXPIRE_EVERY_S:
            self._camera.expire(recording=True)
            self._expired_at = time.monotonic()

    def _report(self, firing: Firing) -> None:
        camera, time_s = self._camera, firing.time_s
        jpeg = camera.store.jpeg_at(FRAMES, time_s)
        alert = Alert(
            **firing._asdict(),
            video=self.name,
            clock=format_wall(camera.origin + time_s) if camera.origin else format_time(time_s),
            frame_uri=Cache(camera.folder, enabled=True).link(time_s, jpeg) if jpeg else None,
        )
        self.alerts.append(alert)
        self._notifier.send(alert)


watch = Session
