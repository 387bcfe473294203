"""The SDK's connection to the gateway. It is loaded at the first call.

The gateway's replies are all of one simple kind, and `http.client` takes longer to import than a whole run.
"""

from __future__ import annotations

import _socket
import os

import _pawl_tape as tape

ADDRESS = ("127.0.0.1", 47100)
HEAD = b"POST %b HTTP/1.1\r\nhost: pawl\r\npawl-integers: exact\r\npawl-step: %b\r\ncontent-length: %d\r\n\r\n"

_idle: list[_socket.socket] = []
os.register_at_fork(after_in_child=_idle.clear)


def post(path: str, step: str, body: bytes) -> tuple[int, dict[str, str], str]:
    """Returns the reply's status, headers and text. Threads can call it at the same time."""
    connection = _idle_or_new()
    try:
        tape.before_request(connection)
        connection.sendall(HEAD % (path.encode(), step.encode(), len(body)) + body)
        received = bytearray()
        while (end := received.find(b"\r\n\r\n")) == -1:
            received += _receive(connection)
        status_line, *lines = received[:end].decode("latin-1").split("\r\n")
        headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
        while len(received) < end + 4 + int(headers["content-length"]):
            received += _receive(connection)
    except BaseException:
        connection.close()
        raise
    _idle.append(connection)
    return int(status_line.split()[1]), headers, received[end + 4 :].decode()


def connect() -> _socket.socket:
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
