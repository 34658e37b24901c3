"""Moments as a contact sheet: HTML that holds its own pictures and loads nothing."""

import base64
import io
from collections.abc import Sequence
from functools import cache
from pathlib import PurePath
from typing import Any
from urllib.parse import urlsplit

from PIL import Image

from scrubjay.clock import format_time

THUMBNAIL = (480, 360)


def contact_sheet(
    heading: str, moments: Sequence[Any], notes: Sequence[str] = (), *, page: bool = False
) -> str:
    """`moments` are citations or chapters. With `page`, a whole document whose times are links."""
    template = templates().get_template("contact_sheet.html.j2")
    return template.render(heading=heading, moments=moments, notes=notes, page=page)


@cache
def templates() -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("scrubjay", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters.update(
        clock=format_time, thumbnail=thumbnail, name=lambda video: PurePath(video).name
    )
    return environment


def path_of(file_uri: str) -> str:
    from urllib.request import url2pathname

    return url2pathname(urlsplit(file_uri).path)


def thumbnail(frame_uri: str, size: tuple[int, int] = THUMBNAIL) -> str:
    try:
        with Image.open(path_of(frame_uri)) as image:
            image.thumbnail(size)
            return data_uri(image, quality=72)
    except OSError:  # the cache may have been cleared since
        return ""


def data_uri(image: Image.Image, quality: int) -> str:
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=quality)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
