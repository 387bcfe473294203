"""Imports an image's packages once, and forks a fresh sandbox for each byte that the server sends.

A template never receives a launch, so it holds no params, and it runs none of the agent's own code.
"""

from __future__ import annotations

import _socket
import gc
import os
import signal
import sys

import _pawl_channel as channel
import _pawl_handover as handover
import _pawl_launcher as launcher
from _pawl_confine import NEW_PIDS, Confinement, enter_user_namespace, hide_memory
from _pawl_preload import preload, reseed
from _pawl_relay import relay
from _pawl_supervisor import fork_guest

_bare = getattr(signal, "_signal")


def main(argument: str) -> None:
    plan = channel.decode(argument)
    to_relay = leave_relay_behind()
    confinement = Confinement(plan["scratch"], plan["memoryBytes"], plan["processes"], bytes.fromhex(plan["seccomp"]))
    command: list[str] | None = plan["command"]
    if not command:
        sys.argv = [os.path.join(launcher.CODE, plan["entry"])]
        preload(plan["imports"], confinement)
    # The collector would otherwise write to every object, and so make each run copy every page.
    gc.collect()
    gc.freeze()

    serve(confinement, to_relay)

    if command:
        for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
            _bare.signal(ignored_by_python, _bare.SIG_DFL)
        os.execve(command[0], command, plan["variables"])
    reseed()
    os.write(channel.DESCRIPTOR, b"\n")
    launcher.run()


def leave_relay_behind() -> _socket.socket:
    """Returns in a child that may make namespaces, and has a socket to the relay in place of Node's IPC."""
    ipc = handover.take_ipc()
    near, far = _socket.socketpair(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    enter_user_namespace(NEW_PIDS)
    if os.fork():
        hide_memory()
        near.close()
        relay(far, ipc)
    ipc.close()
    far.close()
    return near


def serve(confinement: Confinement, to_relay: _socket.socket) -> None:
    """Returns only in a guest."""
    on_child = _bare.signal(signal.SIGCHLD, _bare.SIG_IGN)
    while os.read(channel.DESCRIPTOR, 1):
        try:
            if confinement.fork_first_process() == 0:
                break
        except OSError:
            to_relay.send(b"0")
    else:
        os._exit(0)
    try:
        _bare.signal(signal.SIGCHLD, on_child)
        fork_guest(confinement, to_relay)
    except BaseException as error:
        try:
            print(error, file=sys.stderr)
            to_relay.send(b"0")
        finally:
            os._exit(1)
