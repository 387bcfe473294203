"""Passes descriptors between processes, and out of the sandbox in the form that Node's IPC reads."""

import _socket
import os
import sys

Address = tuple[str, str, int]
KINDS = {"tcp": b'"net.Server"', "udp": b'"dgram.Socket","dgramType":"udp4"', "stream": b'"net.Socket"'}


def listen(address: Address) -> tuple[int, str]:
    """Opens a port on the sandbox's own loopback, for the server to answer on."""
    protocol, host, port = address
    listener = _socket.socket(type=_socket.SOCK_STREAM if protocol == "tcp" else _socket.SOCK_DGRAM)
    listener.bind((host, port))
    if protocol == "tcp":
        listener.listen(511)
    return listener.detach(), protocol


def take_ipc() -> _socket.socket:
    del os.environ["NODE_CHANNEL_SERIALIZATION_MODE"]
    return _socket.socket(fileno=int(os.environ.pop("NODE_CHANNEL_FD")))


def greet(addresses: list[Address]) -> _socket.socket:
    """Hands a cold sandbox's listeners to the server."""
    ipc = take_ipc()
    for address in addresses:
        hand_over(ipc, *listen(address))
    return ipc


def await_hang_up(ipc: _socket.socket) -> None:
    """The server hangs up once it holds every listener. Closing before that would reset the connection."""
    while ipc.recv(4096):
        pass
    ipc.close()


def send_descriptors(over: _socket.socket, message: bytes, descriptors: list[int]) -> None:
    rights = b"".join(each.to_bytes(4, sys.byteorder) for each in descriptors)
    over.sendmsg([message], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)])


def receive_descriptors(over: _socket.socket) -> tuple[bytes, list[int]]:
    message, [(_, _, rights)], _, _ = over.recvmsg(16, 64)
    return message, memoryview(rights).cast("i").tolist()


def hand_over(ipc: _socket.socket, descriptor: int, kind: str, label: int = 0) -> None:
    send_descriptors(ipc, b'{"cmd":"NODE_HANDLE","type":%b,"msg":%d}\n' % (KINDS[kind], label), [descriptor])
    os.close(descriptor)
