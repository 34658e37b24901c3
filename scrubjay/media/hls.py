"""Fetching the parts of an HLS stream. FFmpeg checks the certificate of its first playlist alone."""

import errno
import io
import re
import ssl
import urllib.request
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import unquote, urljoin

import av

from scrubjay.addresses import split
from scrubjay.media.container import open_input
from scrubjay.media.tls import Trust

MAX_PART_BYTES = 256_000_000
UNTRUSTED = errno.ECONNABORTED  # stands for a refused certificate, which has no code in FFmpeg
_HTTP_ERRORS: dict[int, type[av.FFmpegError]] = {
    401: av.error.HTTPUnauthorizedError,
    403: av.error.HTTPForbiddenError,
    404: av.error.HTTPNotFoundError,
    410: av.error.HTTPNotFoundError,
}
_LINK = re.compile(r'^(?!#)\S.*?(?=\s*$)|(?<=URI=")[^"]+', re.MULTILINE)


def web_opener(trust: Trust, *more: urllib.request.BaseHandler) -> urllib.request.OpenerDirector:
    """Unlike urllib's default, it opens no file: or ftp: address."""
    opener = urllib.request.OpenerDirector()
    for handler in (
        urllib.request.ProxyHandler(),
        urllib.request.UnknownHandler(),
        urllib.request.HTTPHandler(),
        urllib.request.HTTPSHandler(context=trust.context()),
        urllib.request.HTTPCookieProcessor(),
        urllib.request.HTTPRedirectHandler(),
        urllib.request.HTTPDefaultErrorHandler(),
        urllib.request.HTTPErrorProcessor(),
        *more,
    ):
        opener.add_handler(handler)
    return opener


class Fetcher:
    """PyAV's `io_open`. It fails with FFmpeg's errors, as the demuxer's own fetching would."""

    def __init__(self, trust: Trust, headers: dict[str, str], timeout_s: float) -> None:
        self._trust, self._headers, self._timeout_s = trust, headers, timeout_s
        self._logins = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        self._opener = web_opener(
            trust,
            urllib.request.HTTPDigestAuthHandler(self._logins),
            urllib.request.HTTPBasicAuthHandler(self._logins),
        )
        self._host = ""  # of the first playlist
        self._playlists: set[str] = set()
        self._has_failed = False

    def __call__(self, address: str, flags: int, options: dict[str, str]) -> io.BytesIO:
        if self._has_failed:  # PyAV holds one exception, and prints any that it drops
            return io.BytesIO()
        try:
            content = self._read(address, options)
        except av.FFmpegError as error:
            # Playlists name segments that have gone or never were, and players step over them.
            is_segment = bool(self._playlists) and address not in self._playlists
            if is_segment and isinstance(error, av.error.HTTPNotFoundError):
                return io.BytesIO()
            self._has_failed = True
            raise
        if content.startswith(b"#EXTM3U"):
            self._playlists.add(address)
        return io.BytesIO(content)

    def _read(self, address: str, options: dict[str, str]) -> bytes:
        try:
            if address.startswith("crypto"):
                return self._decrypted(address, options)
            return self._fetched(address, options)
        except av.FFmpegError:
            raise
        except HTTPError as error:
            kind = _HTTP_ERRORS.get(error.code, av.error.HTTPServerError)
            raise kind(error.code, f"the server replied {error.code}") from None
        except (OSError, HTTPException, ValueError) as error:
            raise _as_ffmpeg(getattr(error, "reason", None), error) from None

    def _fetched(self, address: str, options: dict[str, str]) -> bytes:
        parts, headers = split(address), dict(self._headers)
        self._host = self._host or parts.host
        if parts.secret:
            user, _, password = map(unquote, parts.secret.partition(":"))
            self._logins.add_password(None, f"{parts.scheme}://{parts.host}", user, password)
        if "end_offset" in options:
            headers["Range"] = f"bytes={options.get('offset', 0)}-{int(options['end_offset']) - 1}"
        plain = parts._replace(secret="").escaped.replace(" ", "%20")
        request = urllib.request.Request(plain, headers=headers)
        with self._opener.open(request, timeout=self._timeout_s) as response:
            content: bytes = response.read(MAX_PART_BYTES)
        if response.url != plain and content.startswith(b"#EXTM3U"):
            # The demuxer would look for its links beside the address that it asked for.
            text = content.decode(errors="replace")
            return _LINK.sub(lambda link: urljoin(response.url, link[0]), text).encode()
        return content

    def _decrypted(self, address: str, options: dict[str, str]) -> bytes:
        """FFmpeg does this fetch itself, as it has the cipher, but with our certificates."""
        is_first_host = split(address[len("crypto+") :]).host == self._host
        checks = (self._trust if is_first_host else Trust()).ffmpeg_options()
        allowed = {"protocol_whitelist": "crypto,http,https,tls,tcp,httpproxy"}
        options = options | checks | allowed | header_options(self._headers)
        with open_input(address, options, format="data", timeout=self._timeout_s) as part:
            return b"".join(bytes(packet) for packet in part.demux() if packet.size)


def header_options(headers: dict[str, str]) -> dict[str, str]:
    lines = (re.sub(r"[\r\n]", "", f"{name}: {value}") for name, value in headers.items())
    return {"headers": "".join(f"{line}\r\n" for line in lines)} if headers else {}


def _as_ffmpeg(*causes: object) -> av.FFmpegError:
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return av.error.ConnectionAbortedError(UNTRUSTED, "certificate not trusted")
        if isinstance(cause, ConnectionRefusedError):
            return av.error.ConnectionRefusedError(errno.ECONNREFUSED, "connection refused")
        if isinstance(cause, TimeoutError):
            return av.error.ExitError(errno.ETIMEDOUT, "stalled")
    return av.error.OSError(errno.EIO, "the connection failed")
