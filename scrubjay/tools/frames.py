"""Keeps the frames that show something new. Every other visual tool reads these."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from scrubjay.index.view import FRAMES
from scrubjay.records import Record
from scrubjay.tooling.base import NEVER_SKIP, Feed, Tool

ANY_CHANGE = 2e-5  # of the thumbnail: four pixels, or one character on a 1080p screen
IN_MOTION = 0.0006  # more than typing or a pointer
BUSY = 0.03
CUT, CUT_OVER_MOTION = 0.12, 2.5
JUMP, JUMP_OVER_MOTION = 0.003, 8.0  # a new line of text beside a ticking clock
MIN_GAP_S = 1.0
MIN_SUDDEN_GAP_S = 0.5

BUSY_SIDE = 896  # text needs every pixel, but is nearly always on a picture that stands still
STILL_QUALITY, BUSY_QUALITY = 80, 70

BYTES_PER_S = 34_000  # 122 MB an hour
MAX_CREDIT = 8_000_000
MAX_GAP_S = 8.0  # how long a change may wait when the budget is spent


@dataclass
class Sampler:
    """Decides, from the past alone, whether to keep each look. Changes are shares of pixels."""

    kept_s: float = -MAX_GAP_S
    sudden_s: float = -MAX_GAP_S
    kept_moving: bool = False
    last_step: float = 0.0
    credit: float = MAX_CREDIT

    def judge(self, time_s: float, step: float, drift: float) -> dict[str, Any] | None:
        """`step` is the change since the last look, and `drift` since the last frame kept."""
        before, self.last_step = self.last_step, step
        waited_s = time_s - self.kept_s
        cut = step > CUT and step > CUT_OVER_MOTION * before
        motion = min(step, before)  # a single jump is a new picture, not movement
        settled = self.kept_moving and max(step, before) < IN_MOTION
        affordable = self.credit + waited_s * BYTES_PER_S > 0 or waited_s >= MAX_GAP_S
        sudden = cut or (affordable and step > JUMP and step > JUMP_OVER_MOTION * before)
        if sudden and time_s - self.sudden_s >= MIN_SUDDEN_GAP_S:
            self.sudden_s = time_s
        elif not (waited_s >= MIN_GAP_S and affordable and (drift > ANY_CHANGE or settled)):
            return None
        return {"cut": cut, "moving": motion > IN_MOTION, "busy": motion > BUSY}

    def kept(self, time_s: float, size: int, moving: bool) -> None:
        earned = (time_s - self.kept_s) * BYTES_PER_S
        self.credit = max(min(self.credit + earned, MAX_CREDIT) - size, -MAX_CREDIT)
        self.kept_s, self.kept_moving = time_s, moving


class Frames(Tool):
    name = FRAMES
    reads = "picture"
    patience_s = NEVER_SKIP
    niceness = 0

    def observe(self, feed: Feed) -> Iterator[Record]:
        from scrubjay.media.picture import THUMBNAIL_BYTES, change, to_jpeg

        state = feed.state
        sampler = Sampler(**state.get("sampler", {}))
        for time_s, picture in feed.looks():
            now = picture.thumbnail
            step, drift = (change(state[k], now) if k in state else 1.0 for k in ("last", "kept"))
            drift *= now.size / THUMBNAIL_BYTES  # a character is less of a larger screen
            if traits := sampler.judge(time_s, step, drift):
                busy = traits["busy"]
                image = picture.image(BUSY_SIDE if busy else picture.legible_side)
                jpeg = to_jpeg(image, BUSY_QUALITY if busy else STILL_QUALITY)
                sampler.kept(time_s, len(jpeg), traits["moving"])
                state["kept"] = now
                yield Record(time_s, jpeg=jpeg, data={k: True for k, v in traits.items() if v})
            state.update(last=now, sampler=asdict(sampler))
