"""Drives one tool over its input, saving its records and its place together.

The index is the queue between tools: each follows the track it reads up to that track's
watermark. So a slow tool holds no other back, and a new one needs no second decoding.
"""

import io
import json
import math
import os
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from scrubjay.index.cache import Cache
from scrubjay.index.view import View
from scrubjay.ingest.pause import question_in_progress
from scrubjay.ingest.run import Halt, Run
from scrubjay.records import OPEN, SAMPLE_RATE, Record, Sound, Span
from scrubjay.tooling.base import Feed, Tool

if TYPE_CHECKING:
    from scrubjay.media.decode import Look

SAVE_EVERY_S = 0.5  # of wall time; the most that a crash loses
LIVE_SAVE_EVERY_S = 0.2
READ_AHEAD = 64  # records
MAX_PENDING = 128  # records, whose texts take about a second to embed as they are saved


class Observer(Feed):
    def __init__(self, tool: Tool, run: Run, start_s: float) -> None:
        self.models, self.settings, self.path = run.models, run.models.settings, run.path
        self.start_s = self._reached_s = start_s
        self.until_s = run.until_s
        self.state = {} if self.live else _load(run.store.state(tool.track))
        self._tool, self._run = tool, run
        self._pending: list[Record] = []
        self._saved_at = time.monotonic()

    def drive(self) -> None:
        """Runs the tool to the end of its input, or until the run halts it."""
        if self._run.paced and self._tool.niceness and sys.platform == "linux":
            os.nice(self._tool.niceness)  # on Linux this is the thread's own
        last_s = 0.0  # subtitles run ahead of the input, which their tool never reads
        try:
            for record in self._tool.observe(self):
                known_s = self._reached_s if record.known_s is None else record.known_s
                known_s = max(known_s, record.start_s)
                self._pending.append(replace(record, known_s=known_s))
                last_s = max(last_s, known_s, record.end_s if record.words else 0.0)
        except Halt:
            return
        self.hold_s, self.state = None, {}
        self._save(max(self.end_s, last_s), complete=True)

    @property
    def end_s(self) -> float:
        run = self._run
        decoded_s = run.newest_s if "source" in run.whole else self._reached_s
        return run.marks.get(self._tool.reads, decoded_s)

    @property
    def view(self) -> View:
        cache = Cache(self._run.store.path.parent, enabled=self.settings.cache)
        return View(self._run.store, self._reached_s, self.models.embed_text, cache)

    def advance(self, time_s: float) -> None:
        self._arrive(time_s)

    def proceed(self) -> bool:
        while self._run.paced and question_in_progress(self._run.store.path.parent):
            time.sleep(0.05)
        return not (self._run.stopping or (self._run.paced and "source" in self._run.whole))

    def looks(self) -> Iterator["Look"]:
        from scrubjay.media.decode import LOOK_S

        for look in self._inbox("picture"):
            if self._is_late(look.time_s):
                self._skip(LOOK_S)
            elif look.time_s >= self.start_s:
                self._arrive(look.time_s)
                yield look
                self._reached_s = look.time_s + LOOK_S / 2

    def sounds(self) -> Iterator[Sound]:
        for sound in self._inbox("sound"):
            if (heard := round((self.start_s - sound.start_s) * SAMPLE_RATE)) > 0:
                sound = Sound(self.start_s, sound.samples[heard:])
            if self._is_late(sound.end_s):
                self._skip(sound.end_s - sound.start_s)
            elif len(sound.samples):
                self._arrive(sound.start_s)
                self._reached_s = sound.end_s
                yield sound

    def _inbox(self, kind: str) -> Iterator[Any]:
        if self._tool.reads != kind:
            raise TypeError(f"The tool {self._tool.name!r} must set reads = {kind!r} to get it.")
        run = self._run
        inbox = run.inboxes[self._tool.track]
        while True:
            if self.live and not inbox and kind == "picture":
                self._save(self._reached_s)
            with run.changed:
                run.changed.wait_for(lambda: inbox or run.stopping or "source" not in run.running)
                item = inbox.popleft() if inbox and not run.stopping else None
                run.changed.notify_all()
            if item is None:
                if run.stopping or "source" not in run.whole:
                    raise Halt
                return
            yield item

    def _follow(self, step_s: float | None) -> Iterator[Record | tuple[float, Record]]:
        store, upstream = self._run.store, self._tool.reads
        from_s = self.start_s
        latest = None if self.live else store.latest(upstream, from_s)
        while (mark_s := self._await_upstream(from_s)) is not None:
            records = store.known_between(upstream, Span(from_s, mark_s), READ_AHEAD)
            if len(records) >= READ_AHEAD:
                mark_s = math.nextafter(records[-1].known_s or 0.0, math.inf)
            if step_s is None:
                yield from self._each(records)
            else:
                for step in range(*(math.ceil(t / step_s - 1e-9) for t in (from_s, mark_s))):
                    time_s = step * step_s
                    while records and (records[0].known_s or 0.0) <= time_s:
                        latest = records.pop(0)
                    if self._is_late(time_s):
                        self._skip(step_s)
                    elif latest:
                        self._arrive(time_s)
                        yield time_s, latest
                latest = records[-1] if records else latest
            from_s = mark_s
            if mark_s <= self._run.marks[upstream]:  # else the tool may yet yield at the very end
                self._arrive(mark_s)

    def _each(self, records: list[Record]) -> Iterator[Record]:
        previous_s = None
        for record in records:
            known_s = record.known_s or 0.0
            if self._is_late(known_s) and record is not records[-1]:
                self._skip(min(record.end_s, self._run.newest_s) - record.start_s)
                continue
            if known_s != previous_s:  # records of one moment are saved together
                self._arrive(previous_s := known_s)
            if record.words:  # a whole sentence tells of the time up to its end
                self._reached_s = max(known_s, record.end_s)
            yield record if record.end_s <= self._reached_s else replace(record, end_s=OPEN)

    def _await_upstream(self, from_s: float) -> float | None:
        """The upstream watermark once it is past `from_s`, or None at the end of the input."""
        run, upstream = self._run, self._tool.reads

        def ready() -> bool:
            ended = upstream in run.whole or upstream not in run.running
            return run.marks[upstream] > from_s or ended or run.stopping

        if not ready():
            self._save(from_s)
        with run.changed:
            run.changed.wait_for(ready)
            if upstream in run.whole and not run.stopping:
                # What became known at the very end is part of the input too.
                end_s = math.nextafter(run.marks[upstream], math.inf)
                return end_s if end_s > from_s else None
            if run.marks[upstream] > from_s and not run.stopping:
                return run.marks[upstream]
        self._save(from_s)
        raise Halt

    def _is_late(self, time_s: float) -> bool:
        return self._run.paced and self._run.waited_s(time_s) > self._tool.patience_s

    def _skip(self, length_s: float) -> None:
        self._run.skipped_s[self._tool.track] += length_s

    def _arrive(self, time_s: float) -> None:
        """The tool is done with all input before `time_s`."""
        self._reached_s = time_s
        halts = self._run.stopping or self._mark(time_s) > self._run.until_s
        every_s = LIVE_SAVE_EVERY_S if self._run.paced else SAVE_EVERY_S
        urgent = len(self._pending) >= (1 if self._run.paced else MAX_PENDING)
        if halts or urgent or time.monotonic() - self._saved_at > every_s:
            self._save(time_s)
        if halts:
            raise Halt

    def _mark(self, time_s: float) -> float:
        return time_s if self.hold_s is None else min(time_s, self.hold_s)

    def _save(self, time_s: float, *, complete: bool = False) -> None:
        run, track = self._run, self._tool.track
        mark_s = self._mark(time_s)
        if not (self._pending or complete or self.state) and mark_s == run.marks[track]:
            return
        run.store.append(
            track,
            self._pending,
            self.models.embed_text,
            until_s=mark_s,
            state=None if self.live else _dump(self.state),
            complete=complete,
        )
        self._pending, self._saved_at = [], time.monotonic()
        with run.changed:
            run.marks[track] = mark_s
            if complete:
                run.whole.add(track)
            run.changed.notify_all()


def _dump(state: dict[str, Any]) -> bytes | None:
    if not state:
        return None
    arrays = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
    others = {name: value for name, value in state.items() if name not in arrays}
    plain = json.dumps(others, default=lambda value: value.tolist())
    buffer = io.BytesIO()
    np.savez(buffer, np.frombuffer(plain.encode(), np.uint8), allow_pickle=False, **arrays)
    return buffer.getvalue()


def _load(saved: bytes | None) -> dict[str, Any]:
    if saved is None:
        return {}
    arrays = dict(np.load(io.BytesIO(saved), allow_pickle=False))
    return json.loads(arrays.pop("arr_0").tobytes()) | arrays
