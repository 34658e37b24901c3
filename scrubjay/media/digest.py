"""Digest logins with SHA-2 (RFC 7616), which newer cameras ask for. FFmpeg has only MD5."""

import hashlib
import re
import secrets
import select
import socket
import ssl
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from urllib.parse import unquote
from urllib.request import parse_http_list

from scrubjay.addresses import Parts

MAX_HEAD_BYTES = 65_536
_HASHES = {"SHA-256": "sha256", "SHA-512-256": "sha512_256"}
_END_OF_HEAD = b"\r\n\r\n"


class Login:
    def __init__(self, secret: str, challenge: dict[str, str]) -> None:
        self._user, _, self._password = map(unquote, secret.partition(":"))
        self._challenge, self._count = challenge, 0

    @classmethod
    def answering(cls, secret: str, headers: Iterable[str]) -> "Login | None":
        """None unless one of the WWW-Authenticate headers offers SHA-2."""
        for header in headers:
            for offer in re.split(r"(?i)(?:^|,)\s*Digest\s+", header)[1:]:
                pairs = (item.partition("=") for item in parse_http_list(offer))
                fields = {name.strip().lower(): value.strip(' "') for name, _, value in pairs}
                if fields.get("algorithm", "").upper().removesuffix("-SESS") in _HASHES:
                    return cls(secret, fields)
        return None

    def authorization(self, method: str, uri: str) -> str:
        challenge, self._count = self._challenge, self._count + 1
        algorithm, own_nonce = challenge["algorithm"], secrets.token_hex(8)
        realm, nonce = challenge.get("realm", ""), challenge.get("nonce", "")

        def hashed(*parts: str) -> str:
            name = _HASHES[algorithm.upper().removesuffix("-SESS")]
            return hashlib.new(name, ":".join(parts).encode()).hexdigest()

        key = hashed(self._user, realm, self._password)
        if algorithm.upper().endswith("-SESS"):
            key = hashed(key, nonce, own_nonce)
        counted = [f"{self._count:08x}", own_nonce, "auth"] if "qop" in challenge else []
        response = hashed(key, nonce, *counted, hashed(method, uri))
        fields = {"username": self._user, "realm": realm, "nonce": nonce, "uri": uri}
        fields |= {"response": response} | {k: challenge[k] for k in ["opaque"] if k in challenge}
        items = [*(f'{name}="{value}"' for name, value in fields.items()), f"algorithm={algorithm}"]
        if counted:
            items += ["qop=auth", f"nc={counted[0]}", f'cnonce="{own_nonce}"']
        return f"Digest {', '.join(items)}"


class Relay:
    """Carries one RTSP connection from FFmpeg, on loopback, to a camera, signing each request."""

    def __init__(self, parts: Parts, camera: socket.socket, login: Login) -> None:
        self._camera, self._login = camera, login
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(camera.gettimeout())
        self._here = f"rtsp://127.0.0.1:{self._listener.getsockname()[1]}"
        self._there = f"{parts.scheme}://{parts.host}"
        self.target = self._here + parts.place.removeprefix(parts.host)
        self.user_agent = f"Lavf-{secrets.token_hex(16)}"  # no other local program knows it
        threading.Thread(target=self._run, name="scrubjay-login", daemon=True).start()

    @classmethod
    def to(cls, parts: Parts, connect: Callable[[], socket.socket]) -> "Relay | None":
        """None unless the camera asks for SHA-2. Its nonce may hold for this connection alone."""
        camera = connect()
        try:
            address = parts._replace(secret="").escaped
            camera.sendall(f"DESCRIBE {address} RTSP/1.0\r\nCSeq: 0\r\n\r\n".encode())
            reply = b""
            while not (length := _message_length(reply)) or len(reply) < length:
                if not (more := camera.recv(4096)) or len(reply) > MAX_HEAD_BYTES:
                    break
                reply += more
            offers = re.findall(r"(?im)^WWW-Authenticate:(.*)$", reply.decode(errors="replace"))
            if (login := Login.answering(parts.secret, map(str.strip, offers))) is None:
                camera.close()
                return None
            if select.select([camera], [], [], 0.2)[0]:  # some hang up after refusing
                camera.close()
                camera = connect()
        except OSError:
            camera.close()
            raise
        return cls(parts, camera, login)

    def _run(self) -> None:
        with suppress(OSError, ValueError), self._camera:  # FFmpeg sees the connection end
            with self._listener:
                client, _ = self._listener.accept()
            with client:
                self._carry(client)

    def _carry(self, client: socket.socket) -> None:
        camera, unsent = self._camera, b""
        while True:
            buffered = isinstance(camera, ssl.SSLSocket) and camera.pending()
            for ready in [camera] if buffered else select.select([client, camera], [], [])[0]:
                if not (data := ready.recv(65_536)):
                    return
                if ready is camera:
                    client.sendall(data)
                    continue
                unsent += data
                while (length := _message_length(unsent)) and len(unsent) >= length:
                    camera.sendall(self._signed(unsent[:length]))
                    unsent = unsent[length:]

    def _signed(self, message: bytes) -> bytes:
        if message.startswith(b"$"):
            return message
        if self.user_agent.encode() not in message:
            raise ValueError("This request is not from our own FFmpeg.")
        line, _, rest = message.replace(self.user_agent.encode(), b"Lavf").partition(b"\r\n")
        method, uri, version = line.decode().replace(self._here, self._there).split(" ")
        signature = self._login.authorization(method, uri)
        return f"{method} {uri} {version}\r\nAuthorization: {signature}\r\n".encode() + rest


def _message_length(data: bytes) -> int | None:
    """Of the RTSP message or interleaved packet that the data begins with, once that is known."""
    if data.startswith(b"$"):
        return 4 + int.from_bytes(data[2:4]) if len(data) >= 4 else None
    head, ended, _ = data.partition(_END_OF_HEAD)
    body = re.search(rb"(?im)^Content-Length:\s*(\d+)", head)
    return len(head) + len(ended) + (int(body[1]) if body else 0) if ended else None
