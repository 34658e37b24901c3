"""The application, and serving it."""

import mimetypes
import secrets
import socket
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from scrubjay.api.access import Access, Refused
from scrubjay.errors import InputError, MediaError, ScrubjayError
from scrubjay.index.listing import Entry
from scrubjay.models.registry import Models
from scrubjay.server import adding, questions, videos
from scrubjay.server.guard import Guard, bearer, cookie_name
from scrubjay.server.jobs import Jobs
from scrubjay.server.responses import EscapedJson

MAX_REQUEST_BYTES = 1_000_000
FOR_SEARCH = ("text_embedding", "relevance", "reader", "image_embedding")


def build_app(access: Access, token: str) -> FastAPI:
    jobs = Jobs(access)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        jobs.close()

    app = FastAPI(
        lifespan=lifespan,
        title="Scrubjay",
        version=version("scrubjay"),
        default_response_class=EscapedJson,
        docs_url=None,  # these two pages load their scripts from a CDN
        redoc_url=None,
        max_body_size=MAX_REQUEST_BYTES,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )

    @app.exception_handler(ScrubjayError)
    def explain(_: Request, error: ScrubjayError) -> JSONResponse:
        mistaken = isinstance(error, InputError | MediaError)
        status = 403 if isinstance(error, Refused) else 400 if mistaken else 503
        return EscapedJson({"detail": str(error)}, status)

    @app.post("/api/session", status_code=204)
    def sign_in(request: Request, response: Response) -> None:
        """Turns the bearer token into a cookie, since a player or an image sends no header."""
        response.set_cookie(cookie_name(request), bearer(request), httponly=True, samesite="strict")

    app.include_router(adding.routes(access, jobs), prefix="/api")
    app.include_router(videos.routes(access), prefix="/api")
    app.include_router(questions.routes(access), prefix="/api")
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    app.add_middleware(Guard, token=token)
    return app


def serve(access: Access, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Other users of this machine can connect too, so there is a token even on loopback."""
    given = access.settings.token
    token = given.get_secret_value() if given else secrets.token_urlsafe()
    app = build_app(access, token)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port."
        ) from None
    name = (
        socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    )
    link = f"http://{name}:{listener.getsockname()[1]}/"
    announce(f"{link}#token={quote(token)}")
    threading.Thread(target=_warm_up, args=[access], daemon=True).start()
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run([listener])


def _warm_up(access: Access) -> None:
    with suppress(ScrubjayError):  # the first request will say what is wrong
        models, _ = Models(access.settings), list(map(Entry.of, access.library()))
        for role in FOR_SEARCH:
            getattr(models, role)
