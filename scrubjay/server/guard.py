"""Who may talk to the server: its own page, and anyone who has the token."""

import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; media-src 'self' blob:; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "http" and (refusal := self._refusal(Request(scope))):
            app = JSONResponse({"detail": refusal[1]}, refusal[0])
        await app(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        headers, private = request.headers, request.scope["path"].startswith("/api/")
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            cookie, source = cookie_name(request), urlsplit(origin or "").netloc
        except ValueError:
            return 400, "The Host or Origin header cannot be read."
        foreign = private and headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if foreign or (origin is not None and source.lower() != host.lower()):
            return 403, "Requests from other sites are refused."
        if private:
            given = bearer(request) or request.cookies.get(cookie, "")
            if not secrets.compare_digest(given.encode(), self._token.encode()):
                return 401, "This server needs its token. Open the link that it printed."
        return None


def cookie_name(request: Request) -> str:
    """A browser keeps one set of cookies for all of a host's ports."""
    return f"scrubjay_token_{urlsplit('//' + request.headers.get('host', '')).port or ''}"


def bearer(request: Request) -> str:
    kind, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if kind.lower() == "bearer" else ""
