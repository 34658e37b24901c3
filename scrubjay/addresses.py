"""Telling an address's user name and password from the place that it names."""

import re
from typing import NamedTuple

CAMERA_SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "srt", "udp", "tcp")
_BUCKET_SCHEMES = ("s3", "s3a", "gs", "gcs", "r2", "oss", "az", "memory")
_NO_LOGIN_SCHEMES = ("file", "abfs", "abfss", "wasb", "wasbs", "hf")  # their @ is part of a name

_SCHEME = re.compile(r"([a-z][a-z0-9+]+)://", re.IGNORECASE)
_HOST = re.compile(r"(\[[\w:.%]+\]|[\w.-]+)(:\d{1,5})?(?=[/?#]|$)")
_CERTAIN_HOST = re.compile(r"\[.*\]|\d+(\.\d+){3}|localhost")
_FILE_NAME = re.compile(
    r"[^/]*\.(mp[34g]|m4[av]|mov|mkv|webm|avi|m?ts|flv|wmv|wav|ogg|m3u8|mpd|sdp)([?#].*)?",
    re.IGNORECASE,
)


class Parts(NamedTuple):
    scheme: str  # in lower case; empty for a path
    secret: str  # the user name and password as they were typed, or empty
    place: str  # the host, path and query

    @property
    def host(self) -> str:
        """With its port."""
        return re.split(r"[/?#]", self.place)[0]

    @property
    def escaped(self) -> str:
        """The whole address, written so that any parser finds the same host in it."""
        secret = re.sub(r"[/?#@ \[\]]", lambda match: f"%{ord(match[0]):02X}", self.secret)
        return f"{self.scheme}://{secret}{'@' if secret else ''}{self.place}"


def scheme(address: str) -> str:
    """In lower case; empty for a path."""
    match = _SCHEME.match(address)
    return match[1].lower() if match else ""


def split(address: str) -> Parts:
    """Passwords are typed with a bare @, / or #, and paths hold an @ too.

    So the place begins at the start or after some @: wherever the likeliest host stands.
    """
    if not (match := _SCHEME.match(address)):
        return Parts("", "", address)
    scheme, rest = match[1].lower(), address[match.end() :]
    user = rest.partition(":")[0]
    user_ends = match.start() if (match := re.search(r"[/?#]", user)) else len(rest)
    starts = [0, *(at.end() for at in re.finditer("@", rest[:user_ends]))]
    if scheme in _NO_LOGIN_SCHEMES:
        starts = [0]
    start = max(starts, key=lambda start: _likelihood(scheme, rest, start))
    return Parts(scheme, rest[: max(start - 1, 0)], rest[start:])


def shown(address: str) -> str:
    """Without the password, or a query, which may hold a token. A path comes back as it is."""
    scheme, _, place = split(address)
    if not scheme:
        return address
    if scheme in _BUCKET_SCHEMES and not re.search(r"\?\w[\w-]*=", place):
        return f"{scheme}://{place}"  # an object's name may hold either mark
    return f"{scheme}://{re.split('[?#]', place)[0]}"


def _likelihood(scheme: str, rest: str, start: int) -> tuple[int, int]:
    """How well a host fits at `start`, then what settles a tie. A later start hides more."""
    if not (host := _HOST.match(rest, start)):
        return 0, start
    if scheme in _BUCKET_SCHEMES:  # a bucket has no port
        return (0, start) if host[2] else (1, -start)
    if _CERTAIN_HOST.fullmatch(host[1]):
        return 4, start if scheme in CAMERA_SCHEMES else -start
    before, is_camera = rest[:start], scheme in CAMERA_SCHEMES
    if "/" in before and (
        _FILE_NAME.fullmatch(rest, start)
        or re.search(r"/.*[?&]\w+=", before)
        or (before.endswith("/@") and not is_camera)
    ):
        return 1, start
    if "." in host[1]:
        return 3, start if is_camera else -start
    return (3, start) if is_camera and host[2] and start else (2, start)
