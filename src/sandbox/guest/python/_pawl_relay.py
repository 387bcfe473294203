"""Carries each new sandbox's sockets from the template to the server.

Node trusts whatever arrives over IPC, so the template, which runs packages' code, never holds that socket.
"""

import _socket
import os

import _pawl_handover as handover

# A sandbox's listener, log, channel and control socket.
FAMILIES = [_socket.AF_INET, _socket.AF_UNIX, _socket.AF_UNIX, _socket.AF_UNIX]


def relay(template: _socket.socket, ipc: _socket.socket) -> None:
    while True:
        message, ancillary, _, _ = template.recvmsg(16, _socket.CMSG_SPACE(4 * len(FAMILIES)))
        if not message:
            os._exit(1)
        sockets = [_socket.socket(fileno=each) for _, _, data in ancillary for each in memoryview(data).cast("i")]
        if are_expected(sockets):
            for socket in sockets:
                handover.hand_over(ipc, socket, int(message))
        else:
            ipc.sendall(b"0\n")
        try:
            ipc.recv(65536, _socket.MSG_DONTWAIT)  # Node acknowledges each socket.
        except BlockingIOError:
            pass


def are_expected(sockets: list[_socket.socket]) -> bool:
    return (
        [(each.family, each.type) for each in sockets] == [(family, _socket.SOCK_STREAM) for family in FAMILIES]
        and sockets[0].getsockopt(_socket.SOL_SOCKET, _socket.SO_ACCEPTCONN) == 1
    )
