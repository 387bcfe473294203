"""The SDK's connection to the gateway. It is loaded at the first call.

The gateway's replies are all of one simple kind, and `http.client` takes longer to import than a whole run.
"""

from __future__ import annotations

import _socket
import os

import _pawl_tape as tape
from _pawl_channel import refuse_outside_run
from _pawl_layout import GATEWAY_PORT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    # A large one is its size and its parts.
    Body = bytes | tuple[int, Iterable[bytes]]

ADDRESS = ("127.0.0.1", GATEWAY_PORT)
HEAD = b"%b %b HTTP/1.1\r\nhost: pawl\r\npawl-integers: exact\r\npawl-step: %b\r\ncontent-length: %d\r\n\r\n"

_idle: list[_socket.socket] = []
os.register_at_fork(after_in_child=_idle.clear)


def post(path: str, step: str, body: Body) -> tuple[int, dict[str, str], str]:
    """Returns the reply's status, headers and text. Threads can call it at the same time."""
    return receive(send(path, step, body))


def receive(connection: _socket.socket) -> tuple[int, dict[str, str], str]:
    received = bytearray()
    status, headers = _read(connection, received.extend)
    return status, headers, received.decode()


def download(path: str, write: Callable[[bytes], object]) -> None:
    if (status := _read(send(path, "", None), write)[0]) != 200:
        raise ConnectionError(f"The gateway answered {status} for {path}.")


def send(path: str, step: str, body: Body | None) -> _socket.socket:
    start, (size, rest) = (b"", body) if isinstance(body, tuple) else (body or b"", (len(body or b""), ()))
    connection = _idle_or_new()
    try:
        tape.before_request(connection)
        connection.sendall(HEAD % (b"GET" if body is None else b"POST", path.encode(), step.encode(), size) + start)
        for chunk in rest:
            connection.sendall(chunk)
    except BaseException:
        connection.close()
        raise
    return connection


def _read(connection: _socket.socket, write: Callable[[bytes], object]) -> tuple[int, dict[str, str]]:
    try:
        received = b""
        while b"\r\n\r\n" not in received:
            received += _receive(connection)
        head, _, chunk = received.partition(b"\r\n\r\n")
        status_line, *lines = head.decode("latin-1").split("\r\n")
        headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
        missing = int(headers["content-length"])
        write(chunk)
        while missing := missing - len(chunk):
            write(chunk := _receive(connection))
    except BaseException:
        connection.close()
        raise
    _idle.append(connection)
    return int(status_line.split()[1]), headers


def connect() -> _socket.socket:
    refuse_outside_run("A call through the SDK")
    connection = _socket.socket()
    # The agent's own default timeout must not cut a call short.
    connection.settimeout(None)
    connection.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
    connection.connect(ADDRESS)
    return connection


def _idle_or_new() -> _socket.socket:
    try:
        return _idle.pop()
    except IndexError:
        return connect()


def _receive(connection: _socket.socket) -> bytes:
    if chunk := connection.recv(1 << 16):
        return chunk
    raise ConnectionError("The gateway closed the connection.")
