"""Times as people type and read them."""

import math
import re
import time
import unicodedata

from scrubjay.errors import InputError

_NUMBER = r"\d+(?:[.,]\d+)?(?:e[+-]\d\d?)?"
_COLONS = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):((?:[0-5]?\d)(?:[.,]\d+)?)")
_UNITS = re.compile(
    rf"(?:({_NUMBER})\s*(?:h|hrs?|hours?)\s*)?"
    rf"(?:({_NUMBER})\s*(?:m|mins?|minutes?)\s*)?"
    rf"(?:({_NUMBER})\s*(?:s|secs?|seconds?)?)?"
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def parse_time(value: str | float) -> float:
    """Seconds from 90, 90s, 1m30s, 1:30 or 01:01:30. Minutes may run past 59."""
    if not isinstance(value, str):
        if not math.isfinite(value) or value < 0:
            raise InputError(f"The time {value} is before the start or not a number.")
        return float(value)
    typed = unicodedata.normalize("NFKC", value).strip().lower()
    match = _COLONS.fullmatch(typed) or _UNITS.fullmatch(typed)
    if not match or not typed or _THOUSANDS.fullmatch(typed):
        raise InputError(f"Cannot read {value!r} as a time. Write 90, 90s, 1:30 or 01:01:30.")
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in match.groups("0"))
    return hours * 3600 + minutes * 60 + seconds


def format_time(time_s: float) -> str:
    """1:30, or 1:01:30 past the hour."""
    minutes, seconds = divmod(int(time_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def format_wall(unix_s: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(unix_s))
