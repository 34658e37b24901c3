"""The routes for adding videos, and for the jobs that index them."""

import hashlib
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from typing import Annotated, Any

import anyio
from fastapi import APIRouter, Body, HTTPException, Request

from scrubjay.addresses import shown
from scrubjay.api.access import Access
from scrubjay.errors import InputError, MediaError
from scrubjay.index import catalog
from scrubjay.index.database import explained
from scrubjay.library.downloads import MAX_BYTES
from scrubjay.library.folders import MEDIA_SUFFIXES, videos_under
from scrubjay.library.receipts import UPLOADS, delete_kept, kept_video, note_upload
from scrubjay.library.sources import listed
from scrubjay.media.container import probe
from scrubjay.server.jobs import Job, Jobs
from scrubjay.text import printable

MAX_OFFERED = 2000
KEEP_FREE_BYTES = 500_000_000
ARRIVING, ABANDONED_S = ".arriving", 3600.0  # an upload's name until it is whole


def routes(access: Access, jobs: Jobs) -> APIRouter:
    router, home = APIRouter(), access.settings.home
    uploaded: dict[str, Job] = {}  # by the key that each will have
    for draft in home.glob(f"{UPLOADS}/*/{ARRIVING}"):
        with suppress(OSError):
            is_abandoned = time.time() - draft.stat().st_mtime > ABANDONED_S
            if is_abandoned and (path := kept_video(draft.parent, home)):  # a server was killed
                draft.unlink()
                delete_kept(path)

    def job_of(number: int) -> Job:
        if (job := jobs.get(number)) is None:
            raise HTTPException(404, "There is no such job.")
        return job

    @router.get("/files")
    def list_files() -> dict[str, Any]:
        """What can be added: the uploads, and the videos under the folders, that have no index."""
        keys = {index.key for index in access.library()}
        kept = [
            str(path) for folder in home.glob(f"{UPLOADS}/*") if (path := kept_video(folder, home))
        ]
        files = [*(file for folder in access.folders or () for file in videos_under(folder)), *kept]
        known = catalog.current_keys(home, map(Path, files), catalog.places(home))
        new = [file for file in files if known.get(Path(file)) not in keys]
        offered = [file for file in new if access.allows(Path(file)) and Path(file).exists()]
        found = {"files": offered[:MAX_OFFERED], "total": len(offered)}
        return found | {"folders": access.folders, "urls": access.urls}

    @router.post("/videos", status_code=202)
    def add_video(video: Annotated[str | list[str], Body(embed=True, min_length=1)]) -> Job:
        """Indexes files, folders or addresses in the background."""
        first, *others = names = listed(video)
        videos = access.several(names)
        name = f"{len(videos)} videos" if others else Path(shown(first)).name
        return jobs.add(Job(name=name, videos=videos))

    @router.put("/uploads/{name}", status_code=202, max_body_size=MAX_BYTES)
    async def upload(name: str, request: Request) -> Job:
        """Takes a video as the request's body, keeps it under the home, and indexes it."""
        name = re.sub(r'[\\/:*?"<>|\n\t]', "_", printable(name)).lstrip(".")
        if len(name.encode()) > 200 or PurePosixPath(name).suffix.lower() not in MEDIA_SUFFIXES:
            raise InputError(f"{name[:80]} is not the name of a video or a recording.")
        with explained(uploads := home / UPLOADS):
            uploads.mkdir(parents=True, exist_ok=True, mode=0o700)
            path, digest = Path(mkdtemp(prefix="", dir=uploads), name), hashlib.sha256()
            try:
                note_upload(path)
                async with await anyio.open_file(draft := path.with_name(ARRIVING), "wb") as file:
                    async for chunk in request.stream():
                        if shutil.disk_usage(uploads).free < KEEP_FREE_BYTES:
                            raise HTTPException(507, "The server's disk is nearly full.")
                        digest.update(chunk)
                        await file.write(chunk)
                await anyio.to_thread.run_sync(probe, draft.rename(path))
            except BaseException as error:
                shutil.rmtree(path.parent)
                if isinstance(error, MediaError):
                    raise MediaError(str(error).replace(str(path), name)) from None
                raise
        return await anyio.to_thread.run_sync(queue_upload, path, catalog.key_of(digest))

    def queue_upload(path: Path, key: str) -> Job:
        same = next((index for index in access.library() if index.key == key), None)
        earlier = uploaded.get(key)
        if not same and not (earlier and earlier.is_due):
            uploaded[key] = jobs.add(Job(name=path.name, videos=[str(path)]))
            return uploaded[key]
        delete_kept(path)
        job = (
            jobs.add(Job(name=Path(same.video).name, videos=[same.video]))
            if same
            else uploaded[key]
        )
        return job.model_copy(update={"is_known": True})

    @router.get("/jobs")
    def list_jobs() -> list[Job]:
        return jobs.all()

    @router.post("/jobs/{number}/cancel", status_code=204)
    def cancel_job(number: int) -> None:
        """What it has indexed is kept."""
        if (job := job_of(number)).is_due:
            jobs.set_state(job, "cancelled")

    @router.post("/jobs/{number}/retry", status_code=204)
    def retry_job(number: int) -> None:
        if not (job := job_of(number)).is_due:
            jobs.set_state(job, "waiting")

    @router.delete("/jobs/{number}", status_code=204)
    def dismiss_job(number: int) -> None:
        """It is cancelled if it has not ended."""
        jobs.set_state(job := job_of(number), "cancelled")
        jobs.remove(job)

    return router
