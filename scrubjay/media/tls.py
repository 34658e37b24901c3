"""Which certificates a stream's server is checked against."""

import os
import socket
import ssl
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scrubjay.errors import InputError

PORTS = {"https": 443, "rtsps": 322, "rtmps": 443}  # of each scheme that uses TLS

Server = tuple[str, int]


@dataclass(frozen=True)
class Trust:
    certificate: Path | None = None  # the user's own, beside the system's roots
    signs: bool = False  # whether it vouches for the server
    pinned_name: str | None = None  # the name in it, if it is the server's very own

    @classmethod
    def of(cls, server: Server | None, certificate: Path | None, timeout_s: float) -> "Trust":
        """A camera's own certificate rarely names its address, so an exact match is enough."""
        if certificate is None:
            return cls()
        context = _own_context(certificate)
        if server is None:
            return cls(certificate)
        with suppress(OSError), connect(server, context, timeout_s) as peer:
            assert isinstance(peer, ssl.SSLSocket)
            sent = ssl.DER_cert_to_PEM_cert(peer.getpeercert(binary_form=True) or b"")
            is_own = "".join(sent.split()) in "".join(certificate.read_text("latin-1").split())
            return cls(certificate, True, _name(peer) if is_own else None)
        return cls(certificate)

    def ffmpeg_options(self) -> dict[str, str]:
        options = {"tls_verify": "1"}
        if roots := self.certificate if self.signs else _roots():
            options["ca_file"] = str(roots)
        if self.pinned_name:
            options["verifyhost"] = self.pinned_name
        return options

    def context(self) -> ssl.SSLContext:
        if self.certificate and self.pinned_name is not None:
            return _own_context(self.certificate)
        context = ssl.create_default_context(cafile=_roots())
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # as lenient as FFmpeg is
        if self.certificate:
            context.load_verify_locations(self.certificate)
        return context


def connect(server: Server, context: ssl.SSLContext | None, timeout_s: float) -> socket.socket:
    plain = socket.create_connection(server, timeout_s)
    return context.wrap_socket(plain, server_hostname=server[0]) if context else plain


def _own_context(certificate: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    try:
        context.load_verify_locations(certificate)
    except OSError as error:
        why = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(f"Cannot use {certificate} as camera_certificate: {why}.") from None
    return context


def _name(peer: ssl.SSLSocket) -> str:
    fields: dict[str, tuple] = dict(peer.getpeercert() or {})  # type: ignore[arg-type, type-arg]
    names = [name for kind, name in fields.get("subjectAltName", ()) if kind[:2] in ("DN", "IP")]
    names += [name for part in fields["subject"] for kind, name in part if kind == "commonName"]
    return names[0].replace("*", "any") if names else ""


def _roots() -> str | None:
    """The GnuTLS in PyAV's Linux wheel looks only where Red Hat keeps them."""
    if sys.platform != "linux" and "SSL_CERT_FILE" not in os.environ:
        return None
    import certifi

    found = [ssl.get_default_verify_paths().cafile, "/etc/ssl/certs/ca-certificates.crt"]
    return next((path for path in found if path and Path(path).is_file()), certifi.where())
