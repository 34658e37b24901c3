"""When a file was recorded: by its name, else its own tags, else when it was last changed.

The name comes first because editing or converting a video resets its tags.
"""

import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from scrubjay.errors import MediaError
from scrubjay.media.container import open_file
from scrubjay.media.dated_names import Stamp, stamp_in

_TAGS = (
    "com.apple.quicktime.creationdate", "date_recorded", "creation_time", "date",
    "modification_date",
)  # fmt: skip
UNSET_BEFORE = 1971  # a camera with no clock writes the year that its epoch starts in


def recorded_at(path: Path) -> float:
    """Unix seconds that fall, in this machine's zone, on the day that it was where it was made."""
    if (stamp := _stamp(path)) is None:
        return path.stat().st_mtime
    when = stamp.when
    if when.utcoffset() and when.astimezone().date() != when.date():
        when = when.replace(tzinfo=None)
    return when.timestamp()


def started_at(path: Path) -> float | None:
    """Unix seconds of its start, if its name or a tag gives the time of day."""
    stamp = _stamp(path)
    return stamp.when.timestamp() if stamp and stamp.has_time else None


def _stamp(path: Path) -> Stamp | None:
    named = stamp_in(path.stem)
    try:
        tagged = _tagged(path)
    except MediaError:
        if named is None:
            raise
        return named
    if named is None or tagged is None:
        return named or tagged
    if named.may_be_serial:
        return tagged
    zone = tagged.when.tzinfo if tagged.when.utcoffset() else None  # UTC does not say where it was
    if not named.has_time:
        return tagged if tagged.when.astimezone(zone).date() == named.when.date() else named
    if zone and named.when.tzinfo is UTC:
        return named._replace(when=named.when.astimezone(zone))
    if zone and not named.when.tzinfo and named.when.date() == tagged.when.date():
        return named._replace(when=named.when.replace(tzinfo=zone))
    return named


def _tagged(path: Path) -> Stamp | None:
    with open_file(path) as container:
        owners = [*(stream.metadata for stream in container.streams), container.metadata]
        tags = {name.lower(): value.strip() for own in owners for name, value in own.items()}
    texts = [tags.get(name, "") for name in _TAGS]
    if re.fullmatch(r"\d\d\D\d\d\D\d\d", clock := tags.get("creation_time", "")):
        texts.insert(0, f"{tags.get('date', '')} {clock}")  # Broadcast WAV keeps them apart
    stamps = [s for s in map(_read_tag, texts) if s and s.when.year >= UNSET_BEFORE]
    stamp = min(stamps, key=lambda s: not s.when.utcoffset(), default=None)
    if stamp and stamp.when.tzinfo is UTC and (zone := _zone(tags)):
        return stamp._replace(when=stamp.when.astimezone(zone))
    return stamp


def _read_tag(text: str) -> Stamp | None:
    if ":" in text:
        with suppress(ValueError):
            return Stamp(datetime.fromisoformat(text), has_time=True)
    return stamp_in(text)


def _zone(tags: dict[str, str]) -> tzinfo | None:
    with suppress(ValueError):
        return datetime.strptime(tags.get("com.samsung.android.utc_offset", ""), "%z").tzinfo
    return None
