"""Passes descriptors between processes, and out of the sandbox in the form that Node's IPC reads."""

import _socket
import os
import sys

GATEWAY = ("127.0.0.1", 47100)


def listen() -> _socket.socket:
    """Opens the port on the sandbox's own loopback whose connections the server accepts."""
    listener = _socket.socket()
    listener.bind(GATEWAY)
    listener.listen(511)
    return listener


def take_ipc() -> _socket.socket:
    del os.environ["NODE_CHANNEL_SERIALIZATION_MODE"]
    return _socket.socket(fileno=int(os.environ.pop("NODE_CHANNEL_FD")))


def greet() -> None:
    """Hands a cold sandbox's listener to the server."""
    ipc = take_ipc()
    hand_over(ipc, listen())
    # The server answers once it holds the listener. Closing before that would reset the connection.
    ipc.recv(4096)
    ipc.close()


def send_descriptors(over: _socket.socket, message: bytes, descriptors: list[int]) -> None:
    rights = b"".join(each.to_bytes(4, sys.byteorder) for each in descriptors)
    over.sendmsg([message], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)])


def receive_descriptors(over: _socket.socket) -> tuple[bytes, list[int]]:
    message, [(_, _, rights)], _, _ = over.recvmsg(16, 64)
    return message, memoryview(rights).cast("i").tolist()


def hand_over(ipc: _socket.socket, socket: _socket.socket, label: int = 0) -> None:
    kind = b"Server" if socket.family == _socket.AF_INET else b"Socket"
    send_descriptors(ipc, b'{"cmd":"NODE_HANDLE","type":"net.%b","msg":%d}\n' % (kind, label), [socket.fileno()])
    socket.close()
