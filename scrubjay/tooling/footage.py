"""Frames between those that the index keeps, from the file or the camera's recording."""

from collections.abc import Iterable
from contextlib import suppress

from PIL.Image import Image

from scrubjay.errors import MediaError
from scrubjay.index.citations import footage
from scrubjay.index.video import VideoIndex
from scrubjay.index.view import FRAMES, View
from scrubjay.records import Frame, Span

FULL_SIDE = 1920  # pixels


def frames_at(
    index: VideoIndex, view: View, times_s: Iterable[float], side: int = FULL_SIDE
) -> list[Frame]:
    """What was on screen at each time that the view reaches, in time order.

    Where the footage is gone, a stored frame stands in, under its own time and only once.
    """
    from scrubjay.media.seeking import pictures_at

    known = {t: r for t in times_s if t <= view.now_s and (r := view.record_at(FRAMES, t))}
    wanted_s = sorted(t for t in known if t >= view.from_s)
    places = {t: parts[-1] for t in wanted_s if (parts := footage(index, index.video, Span(t, t)))}
    decoded: dict[float, Image] = {}
    for path in {path for path, _ in places.values()}:
        own = {t: span.start_s for t, (file, span) in places.items() if file == path}
        with suppress(MediaError, OSError):  # it has been moved, or has expired
            if index.facts.get("replayed") and path.stat().st_mtime > index.path.stat().st_mtime:
                continue  # the file that was watched has since become another
            pictures = pictures_at(path, list(own.values()), index.end_s)
            decoded |= {t: p.image(side) for t, p in zip(own, pictures, strict=True) if p}
    stored_s = {known[t].start_s for t in wanted_s if t not in decoded} - decoded.keys()
    frames = [*(Frame(*pair) for pair in decoded.items()), *map(view.frame, stored_s)]
    return sorted(frames, key=lambda frame: frame.time_s)
