"""The files of a stream's recording, each named by the second at which it starts."""

from bisect import bisect_right
from pathlib import Path

RECORDING = "recording"


def segments(video_folder: Path) -> list[Path]:
    return sorted((video_folder / RECORDING).glob("*.mkv"))


def media_uri(path: Path, start_s: float, end_s: float) -> str:
    """A media fragment, which browsers and many players open at the right moment."""
    return f"{path.absolute().as_uri()}#t={start_s:.1f},{max(end_s, start_s + 1):.1f}"


def recorded(video_folder: Path, start_s: float, end_s: float) -> str | None:
    """Where a span can be played, if its recording is still kept."""
    paths = segments(video_folder)
    starts_s = [float(path.stem) for path in paths]
    i = max(bisect_right(starts_s, start_s) - 1, 0)
    if not paths or starts_s[i] > end_s:
        return None
    return media_uri(paths[i], max(start_s - starts_s[i], 0), end_s - starts_s[i])
