"""One WebSocket that carries the protocol's messages. One thread may send while another reads."""

from __future__ import annotations

import contextlib
import ipaddress
import json
import os
import socket
import ssl
import struct
import threading
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import websocket
from websocket import ABNF

from .errors import DisconnectedError, invalid

Json = dict[str, Any]

CONNECT_SECONDS = 10
# Masking makes several copies of what it is given, so a large message goes in pieces.
FRAGMENT_BYTES = 1 << 20
LENGTH = struct.Struct("<I")
# RFC 6455, section 5.2.
FINAL_BIT, OPCODE_BITS, LENGTH_BITS = 0x80, 0x0F, 0x7F
EXTENDED_LENGTH_BYTES = {126: 2, 127: 8}
CLOSE_NORMAL = (1000).to_bytes(2, "big")
SOCKET_SCHEMES = {"http": "ws", "https": "wss", "ws": "ws", "wss": "wss"}


@dataclass(frozen=True)
class Address:
    """Where a server is. `page` is its web client, with no token and no slash at the end."""

    page: str
    socket: str
    host: str
    tls: ssl.SSLContext | None = None

    @staticmethod
    def parse(url: str, ca: str | os.PathLike[str] | None = None) -> Address:
        """`ca` holds the certificates to trust, in place of the system's."""
        url = url.strip()
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            scheme, host, _ = SOCKET_SCHEMES[parts.scheme], parts.hostname, parts.port
        except (KeyError, ValueError):
            host = None
        if not host:
            raise invalid("url", "must look like http://HOST:PORT")
        folder = parts.path.rstrip("/").removesuffix("/ws").removesuffix("/index.html")
        place = f"://{parts.netloc}{folder}"
        tls = _trusting(ca) if ca and scheme == "wss" else None
        return Address(scheme.replace("ws", "http") + place, f"{scheme}{place}/ws", host, tls)

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host.rpartition(".")[2] == "localhost"


@dataclass(frozen=True)
class Request:
    """A request as it travels."""

    data: bytes
    json_bytes: int

    @staticmethod
    def encode(id: int, method: str, params: Json, attachment: bytes | None = None) -> Request:
        message = {"jsonrpc": "2.0", "id": id, "method": method, "params": params}
        text = json.dumps(message, separators=(",", ":"), ensure_ascii=False).encode()
        if attachment is None:
            return Request(text, len(text))
        text += b" " * (-(LENGTH.size + len(text)) % 8)
        return Request(b"".join((LENGTH.pack(len(text)), text, attachment)), len(text))


class Link:
    def __init__(self, address: Address) -> None:
        # Some versions of the library would send even a loopback connection to $http_proxy.
        direct = [address.host] if address.is_loopback else None
        try:
            opened: Any = websocket.create_connection(
                address.socket,
                timeout=CONNECT_SECONDS,
                suppress_origin=True,
                http_no_proxy=direct,
                sslopt={"context": address.tls} if address.tls else None,
            )
        except (OSError, websocket.WebSocketException) as error:
            cause = str(error).partition(" -+-+- ")[0]
            raise DisconnectedError(f"cannot reach {address.page}: {cause}") from None
        self._socket: socket.socket = opened.sock
        self._reader = self._socket.makefile("rb")
        self._sending = threading.Lock()

    def expect_sign_within(self, seconds: float) -> None:
        """Makes `receive` give the link up after so long a silence."""
        self._socket.settimeout(seconds)

    def send(self, request: Request) -> None:
        data = request.data
        opcode = ABNF.OPCODE_TEXT if len(data) == request.json_bytes else ABNF.OPCODE_BINARY
        for start in range(0, len(data), FRAGMENT_BYTES):
            end = start + FRAGMENT_BYTES
            with self._sending:
                self._write_frame(opcode, data[start:end], final=end >= len(data))
            opcode = ABNF.OPCODE_CONT

    def receive(self) -> tuple[Json, memoryview]:
        """The next message, and its attachment, which is writable and the caller's to keep."""
        pieces: list[bytes] = []
        binary = False
        while True:
            opcode, final, payload = self._read_frame()
            if opcode == ABNF.OPCODE_CLOSE:
                raise DisconnectedError(
                    payload[2:].decode(errors="replace") or "the server closed the connection",
                    {"status": int.from_bytes(payload[:2], "big")},
                )
            if opcode == ABNF.OPCODE_PING:
                self._send_control(ABNF.OPCODE_PONG, payload)
            elif opcode != ABNF.OPCODE_PONG:
                pieces.append(payload)
                binary |= opcode == ABNF.OPCODE_BINARY
                if final:
                    return _decode(bytearray().join(pieces), binary)

    def hang_up(self) -> None:
        """Makes `send` and `receive` fail, in whichever threads they wait."""
        with contextlib.suppress(OSError):
            self._socket.settimeout(0)
            self._send_control(ABNF.OPCODE_CLOSE, CLOSE_NORMAL)
        with contextlib.suppress(OSError):
            # A TLS socket's own method would let the writer go on without encryption.
            socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def close(self) -> None:
        self._reader.close()
        self._socket.close()

    def _send_control(self, opcode: int, payload: bytes) -> None:
        # The reader must not wait for the writer, whose data shows the server as much as a pong.
        if self._sending.acquire(blocking=False):
            try:
                self._write_frame(opcode, payload, final=True)
            finally:
                self._sending.release()

    def _write_frame(self, opcode: int, payload: bytes, *, final: bool) -> None:
        rest = memoryview(ABNF.create_frame(payload, opcode, int(final)).format())
        while rest:
            # A busy server may read nothing for a long time. Only its silence ends the link.
            with contextlib.suppress(TimeoutError):
                rest = rest[self._socket.send(rest) :]

    def _read_frame(self) -> tuple[int, bool, bytes]:
        # The library reads 16 KiB at a time, which is several times too slow for raw pictures.
        first, second = self._read(2)
        size = second & LENGTH_BITS
        if size in EXTENDED_LENGTH_BYTES:
            size = int.from_bytes(self._read(EXTENDED_LENGTH_BYTES[size]), "big")
        return first & OPCODE_BITS, bool(first & FINAL_BIT), self._read(size)

    def _read(self, size: int) -> bytes:
        data: bytes | None = self._reader.read(size)
        if data is None or len(data) < size:
            raise DisconnectedError("the connection was lost")
        return data


def _trusting(ca: str | os.PathLike[str]) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=os.path.expanduser(ca))
    except OSError as error:
        raise invalid("ca", f"must be a PEM file of certificates; {ca}: {error}") from None


def _decode(data: bytearray, binary: bool) -> tuple[Json, memoryview]:
    start, end = (LENGTH.size, LENGTH.size + LENGTH.unpack_from(data)[0]) if binary else (0, None)
    return json.loads(data[start:end]), memoryview(data)[end or len(data) :]
