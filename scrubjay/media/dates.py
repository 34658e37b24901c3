"""When a file was recorded."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from scrubjay.media.container import open_file

_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_.]?)([01]\d)\2([0-3]\d)(?=\D|$|\d{6}(?!\d))")
_TAGS = ("com.apple.quicktime.creationdate", "creation_time", "date")
UNSET_BEFORE = 1971  # a camera with no clock writes the year that its epoch starts in


def recorded_at(path: Path) -> float:
    """Unix seconds, by a date in its name, else its own tag, else when it was last changed.

    The name comes first because editing or converting a video resets its tag.
    """
    for year, _, month, day in _IN_NAME.findall(path.stem):
        with suppress(ValueError):
            return datetime(int(year), int(month), int(day), 12).timestamp()
    with open_file(path) as container:
        tags = {name.lower(): value for name, value in container.metadata.items()}
    for name in _TAGS:
        with suppress(ValueError):
            if (tagged := datetime.fromisoformat(tags.get(name, ""))).year >= UNSET_BEFORE:
                return tagged.timestamp()
    return path.stat().st_mtime
