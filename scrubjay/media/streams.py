"""Connecting to a live source, and saying why that failed without giving its password away."""

import hashlib
import re
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from scrubjay.errors import MediaError
from scrubjay.media.container import local_options, open_input

CONNECT_S = 10.0
STALL_S = 10.0
GROWTH_S = 30.0  # a followed file that stops growing for this long is finished

_NETWORK = "http,https,tls,tcp,udp,rtp,srt,rtmp,rtmps,crypto,httpproxy"  # never `file`
_SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "http", "https", "srt", "udp", "tcp")
_WEBCAM = re.compile(r"webcam(?::(.+))?|(\d+)|(/dev/video\d+)")
_WEBCAM_FORMATS = {"linux": "v4l2", "darwin": "avfoundation", "win32": "dshow"}


class StreamError(MediaError):
    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause  # refused, wrong password, unknown codec, stalled, not found...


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

    @classmethod
    def parse(cls, source: str, *, follow: bool = False) -> "Address":
        if "://" in source:
            return _network(source)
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

    def connect(self) -> InputContainer:
        container = self._open(self.options)
        if container.format.name == "mpjpeg":  # its frames have no times of their own
            container.close()
            container = self._open(self.options | {"use_wallclock_as_timestamps": "1"})
        return container

    def explain(self, error: av.FFmpegError) -> StreamError:
        cause, advice = _cause(error)
        return StreamError(cause, f"Cannot watch {self.label}: {cause}. {advice}")

    def _open(self, options: dict[str, str]) -> InputContainer:
        timeout = (GROWTH_S, GROWTH_S) if self.follow else (CONNECT_S, STALL_S)
        began = time.monotonic()
        try:
            return open_input(self.target, options, format=self.format, timeout=timeout)
        except av.FFmpegError as error:
            # A demuxer that is interrupted may blame the data.
            waited = time.monotonic() - began >= timeout[0]
            failure = self.explain(av.error.ExitError(0, "") if waited else error)
        raise failure  # outside the handler, because FFmpeg's error holds the whole address


def _network(source: str) -> Address:
    scheme, _, rest = source.partition("://")
    scheme = scheme.lower()
    # Passwords are often typed with a bare @, # or /, so all before the last @ is secret.
    secret, at, place = rest.rpartition("@")
    if "/" in secret.partition(":")[0] or re.match(r"[^:/]+:\d+/", secret):
        secret, at, place = "", "", rest  # that @ was in the path
    host = re.split(r"[/?#]", place)[0]
    if scheme not in _SCHEMES:
        raise MediaError(
            f"Cannot watch a {scheme[:12]}:// address. Use one of {', '.join(_SCHEMES)}."
        )
    escaped = re.sub(r"[/?#@ ]", lambda match: f"%{ord(match[0]):02X}", secret)
    target = f"{scheme}://{escaped}{at}{place}"
    options = {"protocol_whitelist": _NETWORK, "analyzeduration": "1000000"}
    if scheme.startswith("rtsp"):
        options["rtsp_transport"] = "tcp"
    if scheme in ("https", "rtsps", "rtmps"):
        options["tls_verify"] = "1"
    # Keys and tokens also ride in paths and queries, so neither is ever shown.
    digest = hashlib.sha256(
        f"{host}{urlsplit('//' + place).path}{_channel(place)}".encode()
    ).hexdigest()[:6]
    return Address(f"{scheme}://{host}", f"{_slug(host)}-{digest}", target, options)


def _channel(place: str) -> str:
    """The part of a query that tells a recorder's cameras apart."""
    return "".join(re.findall(r"[?&]((?:channel|camera|cam|stream|subtype|src|id)=\w+)", place))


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
