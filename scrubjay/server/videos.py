"""The routes for the library, and for one video's content."""

import math
import mimetypes
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import FileResponse

from scrubjay.api import library, reading
from scrubjay.api.access import Access
from scrubjay.errors import InputError, ScrubjayError
from scrubjay.evidence import Citation, Evidence, Summary
from scrubjay.index.listing import Entry
from scrubjay.index.video import VideoIndex
from scrubjay.index.view import FRAMES
from scrubjay.media.container import open_file, playable_streams
from scrubjay.media.picture import to_jpeg
from scrubjay.media.subtitles import Cue, write_subtitles
from scrubjay.models.registry import Models
from scrubjay.operations import QUALITY, SIDE
from scrubjay.records import Record, Span
from scrubjay.server.responses import MAX_CLIP_S, EscapedJson, attachment, mp4, require_footage
from scrubjay.text import printable
from scrubjay.tooling.footage import frames_at
from scrubjay.tooling.slides import whole_slides
from scrubjay.tools.alerts import alerts_in
from scrubjay.tools.sightings.reading import sightings_in, without_distant

MAX_SIGHTINGS = 200
PLAYABLE_SOUND = {"aac", "mp3", "mp3float", "opus", "vorbis", "flac", "pcm_s16le", "pcm_f32le"}

Seconds = Annotated[float, Query(ge=0, le=1e10)]


def routes(access: Access) -> APIRouter:
    router, settings = APIRouter(), access.settings
    names: dict[str, str] = {}

    def index_of(key: str) -> VideoIndex:
        """Its file is checked again each time, since it may have been replaced or relinked."""
        for fresh in (False, True):
            if fresh:
                names.update({index.key: index.video for index in access.library()})
            with (
                suppress(KeyError, ScrubjayError),
                reading.opened(access.one(names[key]), settings, progress=None) as (index, _),
            ):
                if index.key == key:
                    return index if index.is_stream else index.named(names[key])
        raise HTTPException(404, "There is no such video.")

    @router.get("/videos", response_model=list[Entry])
    def list_videos() -> Response:
        present = access.library()
        names.update({index.key: index.video for index in present})
        missing = [replace(Entry.of(index), state="missing") for index in access.missing(present)]
        return EscapedJson([vars(entry) for entry in (*map(Entry.of, present), *missing)])

    @router.get("/videos/{key}")
    def describe(key: str) -> dict[str, Any]:
        index = index_of(key)
        zones = settings.zones.get(index.video) or settings.zones.get(Path(index.video).stem, {})
        with index.store() as store:
            has_picture = store.latest(FRAMES, index.end_s) is not None
        return asdict(Entry.of(index)) | {
            "origin": index.origin,
            "from_s": index.expired_s,
            "tracks": {name: track.until_s for name, track in index.tracks.items()},
            "notes": index.problems,
            "zones": zones,
            "has_picture": has_picture,
            "has_playable_sound": not index.is_stream and _has_playable_sound(Path(index.video)),
        }

    @router.delete("/videos/{key}", status_code=204)
    def forget(key: str) -> None:
        missing = {index.key: index for index in access.missing(access.library())}
        library.forget((missing.get(key) or index_of(key)).video, settings=settings)

    @router.get("/videos/{key}/tracks/{track}")
    def read_track(key: str, track: str, from_s: Seconds = 0, whole: bool = False) -> Response:
        """As far as it has been indexed. With `whole`, a slide that builds up is one record."""
        records = records_of(index_of(key), track, from_s)
        records = whole_slides(records) if whole else records
        return EscapedJson(
            [{"start_s": r.start_s, "end_s": r.end_s, "text": r.text} for r in records]
        )

    @router.get("/videos/{key}/transcript", response_class=Response)
    def transcript(
        key: str,
        track: Literal["speech", "text"] = "speech",
        form: Literal["txt", "srt", "vtt"] = "txt",
    ) -> Response:
        records = records_of(index := index_of(key), track, 0)
        if form == "txt":
            records = whole_slides(records) if track == "text" else records
            text = "".join(f"[{index.clock(r.start_s)}] {printable(r.text)}\n" for r in records)
        else:
            text = write_subtitles((Cue(*r.span, printable(r.text)) for r in records), form)
        return attachment(text, f"{Path(index.video).stem}.{form}", "text/plain")

    @router.get("/videos/{key}/activity")
    def activity(key: str, from_s: Seconds = 0) -> list[Citation]:
        """Alerts, and the latest sightings that have been tracked, in time order."""
        index, span, models = index_of(key), Span(from_s, math.inf), Models(settings)
        with index.view(models.embed_text) as view:
            moving = [s for s in sightings_in(view, models, span) if s.is_active]
            seen = without_distant(view, models, span, moving)[-MAX_SIGHTINGS:]
            found = [sighting.as_evidence() for sighting in seen]
            found += [
                Evidence.of(r, track="alerts", frame_s=r.start_s) for r in alerts_in(view, span)
            ]
        return [Citation.of(item, index.video) for item in sorted(found, key=lambda e: e.start_s)]

    @router.get("/videos/{key}/summary")
    def summarize(key: str) -> Summary:
        return reading.summarize(index_of(key).video, settings=settings)

    @router.get("/videos/{key}/frame", response_class=Response)
    def frame(key: str, at: Seconds, exact: bool = False) -> Response:
        """The stored frame, or with `exact`, one that is decoded from the footage."""
        jpeg = reading.frame((index := index_of(key)).video, at, settings=settings)
        if exact:
            with index.view(Models(settings).embed_text) as view:
                jpeg = next(
                    (to_jpeg(f.image, QUALITY) for f in frames_at(index, view, [at], SIDE)), jpeg
                )
        return Response(
            jpeg, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=60"}
        )

    @router.get("/videos/{key}/media", response_class=FileResponse)
    def media(key: str) -> FileResponse:
        """The file itself, with range requests."""
        if (index := index_of(key)).is_stream:
            raise HTTPException(404, "A stream has no one file. Ask for a clip.")
        kind = mimetypes.guess_type(index.video)[0] or ""
        playable = kind.startswith(("video/", "audio/"))
        return FileResponse(
            index.video, media_type=kind if playable else "application/octet-stream"
        )

    @router.get("/videos/{key}/clip", response_class=Response)
    def clip(key: str, start_s: Seconds, end_s: Seconds, segment: bool = False) -> Response:
        """An MP4. With `segment` it is fragmented, for a player that joins it to others."""
        require_footage(access, index := index_of(key))
        if not 0 < end_s - start_s <= MAX_CLIP_S:
            raise InputError(f"A clip lasts up to {MAX_CLIP_S} s, and must end after it starts.")
        options: dict[str, Any] = {"video": index.video, "margin_s": 0, "is_segment": segment}
        return mp4(partial(reading.clip, [(start_s, end_s)], settings=settings, **options))

    return router


def records_of(index: VideoIndex, track: str, from_s: float) -> list[Record]:
    with index.store() as store:
        return [record.until(index.end_s) for record in store.records(track, Span(from_s, 1e12))]


def _has_playable_sound(path: Path) -> bool:
    """A browser that lacks the sound's codec plays the picture in silence, and says nothing."""
    with open_file(path) as container:
        sound = playable_streams(container, str(path))[1]
        return sound is None or sound.codec_context.name in PLAYABLE_SOUND
