"""The routes for the library, and for one video's content."""

import mimetypes
import re
import shutil
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, mkdtemp
from typing import Annotated, Any

import anyio
from fastapi import APIRouter, Body, HTTPException, Query, Request, Response
from fastapi.responses import FileResponse

from scrubjay.addresses import shown
from scrubjay.api import library, reading
from scrubjay.api.access import Access
from scrubjay.errors import InputError, MediaError, ScrubjayError
from scrubjay.evidence import Summary
from scrubjay.index.database import explained
from scrubjay.index.listing import Entry
from scrubjay.index.video import VideoIndex
from scrubjay.library.downloads import MAX_BYTES
from scrubjay.library.folders import MEDIA_SUFFIXES, videos_under
from scrubjay.library.receipts import UPLOADS, note_upload
from scrubjay.media.container import probe
from scrubjay.records import Span
from scrubjay.server.jobs import Job, Jobs
from scrubjay.text import printable

MAX_CLIP_S = 120
MAX_OFFERED = 500
KEEP_FREE_BYTES = 500_000_000

Seconds = Annotated[float, Query(ge=0, le=1e10)]


def routes(access: Access) -> APIRouter:
    router, settings, jobs = APIRouter(), access.settings, Jobs(access.settings)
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

    @router.get("/videos")
    def list_videos() -> list[Entry]:
        return [Entry.of(index) for index in access.library()]

    @router.get("/files")
    def list_files() -> dict[str, Any]:
        """What can be added: the videos under the server's folders that have no index."""
        known = {index.video for index in access.library()}
        files = [file for folder in access.folders or () for file in videos_under(folder)]
        offered = [file for file in files if file not in known and access.allows(Path(file))]
        return {"folders": access.folders, "files": offered[:MAX_OFFERED], "urls": access.urls}

    @router.post("/videos", status_code=202)
    def add_video(video: Annotated[str, Body(embed=True, min_length=1)]) -> Job:
        """Indexes a file, a folder or an address in the background."""
        return jobs.add(Path(shown(video)).name, access.several([video]))

    @router.put("/uploads/{name}", status_code=202, max_body_size=MAX_BYTES)
    async def upload(name: str, request: Request) -> Job:
        """Takes a video as the request's body, keeps it under the home, and indexes it."""
        name = re.sub(r'[\\/:*?"<>|\n\t]', "_", printable(name)).lstrip(".")
        if len(name.encode()) > 200 or PurePosixPath(name).suffix.lower() not in MEDIA_SUFFIXES:
            raise InputError(f"{name[:80]} is not the name of a video or a recording.")
        with explained(uploads := settings.home / UPLOADS):
            uploads.mkdir(parents=True, exist_ok=True, mode=0o700)
            path = Path(mkdtemp(prefix="", dir=uploads), name)
            try:
                note_upload(path)
                async with await anyio.open_file(path, "wb") as file:
                    async for chunk in request.stream():
                        if shutil.disk_usage(uploads).free < KEEP_FREE_BYTES:
                            raise HTTPException(507, "The server's disk is nearly full.")
                        await file.write(chunk)
                await anyio.to_thread.run_sync(probe, path)
            except BaseException as error:
                shutil.rmtree(path.parent)
                if isinstance(error, MediaError):
                    raise MediaError(str(error).replace(str(path), name)) from None
                raise
        return jobs.add(name, [str(path)])

    @router.get("/jobs")
    def list_jobs() -> list[Job]:
        return jobs.all()

    @router.get("/videos/{key}")
    def describe(key: str) -> dict[str, Any]:
        index = index_of(key)
        tracks = {name: track.until_s for name, track in index.tracks.items()}
        facts = {"origin": index.origin, "from_s": index.expired_s}
        return asdict(Entry.of(index)) | facts | {"tracks": tracks, "notes": index.problems}

    @router.delete("/videos/{key}", status_code=204)
    def forget(key: str) -> None:
        library.forget(index_of(key).video, settings=settings)

    @router.get("/videos/{key}/tracks/{track}")
    def read_track(key: str, track: str, from_s: Seconds = 0) -> list[dict[str, Any]]:
        """As far as it has been indexed."""
        index = index_of(key)
        with index.store() as store:
            records = [r.until(index.end_s) for r in store.records(track, Span(from_s, 1e12))]
        return [{"start_s": r.start_s, "end_s": r.end_s, "text": r.text} for r in records]

    @router.get("/videos/{key}/summary")
    def summarize(key: str) -> Summary:
        return reading.summarize(index_of(key).video, settings=settings)

    @router.get("/videos/{key}/frame", response_class=Response)
    def frame(key: str, at: Seconds) -> Response:
        jpeg = reading.frame(index_of(key).video, at, settings=settings)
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
    def clip(key: str, start_s: Seconds, end_s: Seconds) -> Response:
        """An MP4, for a stream or a file that the browser cannot play."""
        index = index_of(key)
        if not 0 < end_s - start_s <= MAX_CLIP_S:
            raise InputError(f"A clip lasts up to {MAX_CLIP_S} s, and must end after it starts.")
        if replayed := index.facts.get("replayed"):
            access.one(replayed[0])
        with TemporaryDirectory() as scratch:
            path = Path(scratch, "clip.mp4")
            reading.clip([(start_s, end_s)], path, video=index.video, margin_s=0, settings=settings)
            return Response(path.read_bytes(), media_type="video/mp4")

    return router
