"""Responses: JSON, files that a browser saves, and clips."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from urllib.parse import quote

from fastapi import Response
from fastapi.responses import FileResponse, JSONResponse
from starlette.background import BackgroundTask

from scrubjay.api.access import Access
from scrubjay.index.video import VideoIndex

MAX_CLIP_S = 600


class EscapedJson(JSONResponse):
    """A file's name need not be UTF-8, and must come back as it went out."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, allow_nan=False).encode()


def attachment(text: str, name: str, kind: str) -> Response:
    headers = {
        "Content-Disposition": f"attachment; filename*=utf-8''{quote(name, '', errors='replace')}"
    }
    return Response(text.encode(errors="replace"), media_type=kind, headers=headers)


def mp4(write: Callable[[Path], object]) -> FileResponse:
    """Of what `write` puts in a file, which is deleted once it is sent."""
    folder = Path(mkdtemp(prefix="scrubjay-"))
    try:
        write(folder / "clip.mp4")
    except BaseException:
        shutil.rmtree(folder)
        raise
    after = BackgroundTask(shutil.rmtree, folder)
    return FileResponse(folder / "clip.mp4", media_type="video/mp4", background=after)


def require_footage(access: Access, index: VideoIndex) -> None:
    """A stream's name does not open the file that it was replayed from."""
    if replayed := index.facts.get("replayed"):
        access.one(replayed[0])
