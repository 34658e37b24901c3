"""Turning a container's timestamps into seconds of playback."""

import math
from dataclasses import dataclass

MAX_BACK_S = 0.5  # decode times only go back when the clock was reset
MAX_AHEAD_S = 10.0  # FFmpeg's own threshold for a jump
MAX_SKEW_S = 3.0  # how far apart a muxer leaves the streams of one moment


@dataclass
class _Clock:
    offset_s: float
    next_s: float = -math.inf
    last_s: float = -math.inf


class Timeline:
    """Starts at zero and, in formats whose clock may jump or wrap, carries on across a jump."""

    def __init__(self, origin_s: float, *, may_jump: bool) -> None:
        self._may_jump = may_jump
        self._offset_s = -origin_s
        self._newest_s = 0.0
        self.jumps_s: list[float] = []
        self._clocks: dict[int, _Clock] = {}

    def offset(self, stream: int, decode_s: float, duration_s: float) -> float:
        """What to add to the timestamps of a packet. Packets come in the order of the file."""
        clock = self._clocks.setdefault(stream, _Clock(self._offset_s))
        time_s = decode_s + clock.offset_s
        jumped = time_s < clock.last_s - MAX_BACK_S or time_s > self._newest_s + MAX_AHEAD_S
        if self._may_jump and jumped:
            resume_s = max(clock.next_s, self._newest_s - MAX_SKEW_S)
            # The first stream to jump sets the offset and the others adopt it, to stay in sync.
            adopts = self._offset_s != clock.offset_s
            if not adopts or abs(decode_s + self._offset_s - resume_s) > MAX_SKEW_S:
                self._offset_s = max(resume_s, 0.0) - decode_s
            clock.offset_s = self._offset_s
            self.jumps_s = [*self.jumps_s[-99:], resume_s]
            time_s = decode_s + clock.offset_s
        clock.last_s, clock.next_s = time_s, time_s + duration_s
        self._newest_s = max(self._newest_s, clock.next_s)
        return clock.offset_s
