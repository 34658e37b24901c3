"""Keeping what was built from a whole period, for as long as the period holds the same records."""

import hashlib
from collections.abc import Callable
from typing import Any

from scrubjay.index.view import View
from scrubjay.models.registry import Models
from scrubjay.records import Span
from scrubjay.tools.chapters.outline import TITLES
from scrubjay.tools.embedding import EMBEDDING
from scrubjay.tools.events import EVENTS

VERSION = 2  # a change builds everything again
_TRACKS = ("speech", "text", "caption", TITLES, EMBEDDING, EVENTS)
_ROLES = ("text", "text_embedding", "image_embedding")


def stored(view: View, models: Models, span: Span, key: Any, build: Callable[[], Any]) -> Any:
    """The view hides what came after its present, so an earlier question never meets later work."""
    digest = hashlib.sha256()
    for track in _TRACKS:
        digest.update(ascii([(r.span, r.text, r.data) for r in view.records(track, span)]).encode())
    sources = [VERSION, span, digest.hexdigest(), [models.name(role) for role in _ROLES]]
    return view.remember_text(span.start_s, [key, *sources], build)
