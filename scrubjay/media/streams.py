"""Connecting to a live source, and saying why that failed without giving its password away."""

import hashlib
import re
import ssl
import sys
import time
import urllib.request
from contextlib import suppress
from dataclasses import dataclass, field, replace
from email.message import Message
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from scrubjay.addresses import split
from scrubjay.errors import MediaError
from scrubjay.media import tls
from scrubjay.media.container import local_options, open_input
from scrubjay.media.digest import Login, Relay
from scrubjay.media.hls import UNTRUSTED, Fetcher, header_options, web_opener

CONNECT_S = 10.0
STALL_S = 10.0
GROWTH_S = 30.0  # a followed file that stops growing for this long is finished

_NETWORK = "http,https,tls,tcp,udp,rtp,srtp,rtmp,rtmps,crypto,httpproxy"  # never `file`
_SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "http", "https", "udp", "tcp")
_PORTS = {"rtsp": 554, "rtmp": 1935, "http": 80} | tls.PORTS
_CAMERA_IN_QUERY = re.compile(r"[?&]((?:channel|camera|cam|stream|subtype|src|id|v)=\w+)")
_ARRIVAL_TIMES = {"use_wallclock_as_timestamps": "1"}  # for JPEGs, which have no times
_UNTRUSTED = (
    "certificate not trusted",
    "If the camera signs its own, save that as a PEM file and set camera_certificate to it.",
)
_WEBCAM = re.compile(r"webcam(?::(.+))?|(\d+)|(/dev/video\d+)")
_WEBCAM_FORMATS = {"linux": "v4l2", "darwin": "avfoundation", "win32": "dshow"}


class StreamError(MediaError):
    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause  # refused, wrong password, unknown codec, stalled, not found...


class WebPageError(StreamError):
    """The address gave a page, which may yet show a stream."""


@dataclass(frozen=True)
class Address:
    """Where a stream comes from. Only `label` and `name` may be shown or stored."""

    label: str
    name: str
    target: str = field(repr=False)
    options: dict[str, str] = field(repr=False)
    format: str | None = None
    path: Path | None = None
    follow: bool = False
    certificate: Path | None = None
    headers: dict[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def parse(
        cls, source: str, *, follow: bool = False, certificate: Path | None = None
    ) -> "Address":
        if "://" in source:
            return replace(_network(source.strip()), certificate=certificate)
        path = Path(source).expanduser()
        if not path.is_file() and (webcam := _WEBCAM.fullmatch(source)):
            return _webcam(next((group for group in webcam.groups() if group), "0"))
        if not path.is_file():
            raise MediaError(
                f"There is no file at {source.rpartition('@')[2]}. Give a file, an address such "
                "as rtsp://host/path, or 'webcam'."
            )
        options = local_options()
        if follow := follow or _is_growing(path):
            options |= {"follow": "1", "seekable": "0", "analyzeduration": "500000"}
        name = f"{_slug(path.stem)}-{time.strftime('%Y%m%d-%H%M%S')}"
        return cls(str(path), name, f"file:{path.absolute()}", options, path=path, follow=follow)

    def leading_to(self, media: str, headers: dict[str, str]) -> "Address":
        """The stream that this page shows, under the page's own label and name."""
        stream = _network(media)
        return replace(self, target=stream.target, options=stream.options, headers=headers)

    def connect(self) -> InputContainer:
        scheme = split(self.target).scheme
        if not scheme:
            return self._open(self.target, self.options)
        secure = self._server() if scheme in tls.PORTS else None
        trust = tls.Trust.of(secure, self.certificate, CONNECT_S)
        # A plain address may redirect to a secure one, so every address has these.
        options = self.options | trust.ffmpeg_options() | header_options(self.headers)
        try:
            return self._open_stream(options, trust)
        except StreamError as error:
            failure = error
        if failure.cause in ("connection refused", "stalled"):
            raise failure
        if secure and not self._is_trusted(trust):
            raise self._failure(*_UNTRUSTED)
        if scheme.startswith("http"):
            return self._retry_http(options, trust, failure)
        if scheme.startswith("rtsp") and failure.cause == "wrong password":
            return self._retry_rtsp(trust if secure else None, failure)
        raise failure

    def explain(self, error: av.FFmpegError) -> StreamError:
        return self._failure(*_cause(error))

    def _failure(self, cause: str, advice: str) -> StreamError:
        return StreamError(cause, f"Cannot watch {self.label}: {cause}. {advice}")

    def _server(self) -> tls.Server:
        parts = urlsplit(self.target)
        return parts.hostname or "", parts.port or _PORTS[parts.scheme]

    def _is_trusted(self, trust: tls.Trust) -> bool:
        """FFmpeg reports a refused certificate as any other failure of input."""
        try:
            tls.connect(self._server(), trust.context(), CONNECT_S).close()
        except OSError as error:
            return not isinstance(error, ssl.SSLCertVerificationError)
        return True

    def _open_stream(self, options: dict[str, str], trust: tls.Trust) -> InputContainer:
        parts = urlsplit(self.target)
        if not (parts.scheme == "https" and parts.path.endswith(".m3u8")):
            container = self._open(self.target, options)
            if container.format.name == "mpjpeg":
                container.close()
                return self._open(self.target, options | _ARRIVAL_TIMES)
            if not (parts.scheme == "https" and container.format.name == "hls"):
                return container
            container.close()
        fetcher = Fetcher(trust, self.headers, STALL_S)
        single = {"http_persistent": "0", "http_multiple": "0"}  # these need FFmpeg's own client
        return self._open(self.target, self.options | single, format="hls", io_open=fetcher)

    def _retry_http(
        self, options: dict[str, str], trust: tls.Trust, failure: StreamError
    ) -> InputContainer:
        parts = split(self.target)
        plain = parts._replace(secret="").escaped
        status, headers = _ask(plain, trust, self.headers)
        if signed := self._signed(headers):
            container = self._open(plain, options | signed)
            if container.format.name != "mpjpeg":
                return container
            container.close()
            signed = self._signed(_ask(plain, trust, self.headers)[1])  # a nonce may serve once
            return self._open(plain, options | signed | _ARRIVAL_TIMES)
        if "html" in headers.get_content_type() and status == 200:
            page = self._failure("it is a web page", "Give the address of a live stream.")
            raise WebPageError(page.cause, str(page))
        if "html" in headers.get_content_type() and status == 403 and not parts.secret:
            raise WebPageError(failure.cause, str(failure))  # some sites admit only browsers
        raise failure

    def _signed(self, refusal: Message) -> dict[str, str]:
        """FFmpeg's options that answer a demand for a SHA-2 login, if there was one."""
        parts, offers = split(self.target), refusal.get_all("WWW-Authenticate", [])
        if not (parts.secret and (login := Login.answering(parts.secret, offers))):
            return {}
        signature = login.authorization("GET", parts.place.removeprefix(parts.host) or "/")
        return header_options(self.headers | {"Authorization": signature})

    def _retry_rtsp(self, trust: tls.Trust | None, failure: StreamError) -> InputContainer:
        parts, context, relay = split(self.target), trust.context() if trust else None, None
        if parts.secret:
            with suppress(OSError):
                relay = Relay.to(parts, lambda: tls.connect(self._server(), context, CONNECT_S))
        if relay is None:
            raise failure
        relayed = {"rtsp_transport": "tcp", "user_agent": relay.user_agent}
        return self._open(relay.target, self.options | relayed)

    def _open(self, target: str, options: dict[str, str], **arguments: Any) -> InputContainer:
        timeout = (GROWTH_S, GROWTH_S) if self.follow else (CONNECT_S, STALL_S)
        began, arguments = time.monotonic(), {"format": self.format} | arguments
        try:
            return open_input(target, options, timeout=timeout, **arguments)
        except av.FFmpegError as error:
            # A demuxer that is interrupted may blame the data.
            waited = time.monotonic() - began >= timeout[0]
            failure = self.explain(av.error.ExitError(0, "") if waited else error)
        raise failure  # outside the handler, because FFmpeg's error holds the whole address


def _ask(address: str, trust: tls.Trust, headers: dict[str, str]) -> tuple[int, Message]:
    """The status and headers of an address's reply; 0 and none if it gives no reply."""
    try:
        request = urllib.request.Request(address, headers=headers)
        with web_opener(trust).open(request, timeout=CONNECT_S) as response:
            return response.status, response.headers
    except HTTPError as error:
        with error:
            return error.code, error.headers
    except (OSError, HTTPException, ValueError):
        return 0, Message()


def _network(source: str) -> Address:
    parts = split(source)
    scheme, host = parts.scheme, parts.host
    if scheme == "srt":
        raise MediaError(
            "Cannot watch an srt:// address, because PyAV is built without SRT. "
            "Relay it as RTSP, with a server such as MediaMTX."
        )
    if scheme not in _SCHEMES:
        kind = f"a {scheme[:12]}://" if scheme else "that"
        raise MediaError(f"Cannot watch {kind} address. Use one of {', '.join(_SCHEMES)}.")
    try:
        path, _ = (url := urlsplit(parts.escaped)).path, url.port
    except ValueError:  # what stands for the port may be a password with no host after it
        raise MediaError(
            f"Cannot read that address. Write it as {scheme}://user:password@host:port/path."
        ) from None
    options = {"protocol_whitelist": _NETWORK, "analyzeduration": "1000000"}
    if scheme.startswith("rtsp"):
        options["rtsp_flags"] = "prefer_tcp"
    # Keys and tokens also ride in paths and queries, so neither is ever shown.
    camera = "".join(_CAMERA_IN_QUERY.findall(parts.place))
    digest = hashlib.sha256(f"{host}{path}{camera}".encode()).hexdigest()[:6]
    return Address(f"{scheme}://{host}", f"{_slug(host)}-{digest}", parts.escaped, options)


def _webcam(device: str) -> Address:
    form = _WEBCAM_FORMATS.get(sys.platform, "v4l2")
    targets = {
        "v4l2": f"/dev/video{device}" if device.isdigit() else device,
        "dshow": f"video={device}",
    }
    options = {"framerate": "30"} if form == "avfoundation" else {}
    name = f"webcam-{_slug(device.removeprefix('/dev/video'))}"
    return Address(f"webcam {device}", name, targets.get(form, device), options, form)


def _is_growing(path: Path) -> bool:
    before = path.stat()
    if time.time() - before.st_mtime > 3:
        return False
    time.sleep(1.5)
    return path.stat().st_size > before.st_size


def _slug(text: str) -> str:
    return re.sub(r"\W+", "-", text).strip("-")[:40] or "stream"


def _cause(error: av.FFmpegError) -> tuple[str, str]:
    errors = av.error
    if error.errno == UNTRUSTED and error.strerror == _UNTRUSTED[0]:
        return _UNTRUSTED
    if isinstance(error, ConnectionRefusedError):
        return "connection refused", "Check the host and port, and that the server is running."
    if isinstance(error, errors.HTTPUnauthorizedError | errors.HTTPForbiddenError):
        return "wrong password", "Check the user name and password in the address."
    if isinstance(error, errors.ExitError | TimeoutError):
        return "stalled", f"Nothing arrived for {STALL_S:.0f} s. Check the network and the camera."
    if isinstance(error, errors.HTTPNotFoundError | FileNotFoundError):
        return "not found", "Check the path, and that something is being published there."
    if isinstance(error, errors.InvalidDataError | errors.DecoderNotFoundError):
        return "unknown codec", "It does not send video that FFmpeg can decode; choose H.264."
    return str(error.strerror).lower(), "Check the address and the network."
