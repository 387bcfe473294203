"""Imports an image's packages once, and forks a guest into each cell that the keeper sends.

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
import _pawl_linux as linux
import _pawl_replay as replay
from _pawl_confine import Confinement, fork_into
from _pawl_keeper import CELL_SENT, ENDING, Keeper
from _pawl_preload import harmless_steps, preload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# What `setns` takes. With no others, the template cannot open the keeper's memory or descriptors.
CAP_SYS_CHROOT, CAP_SYS_ADMIN = 1 << 18, 1 << 21
EVENTS = {int(signal.SIGCHLD), CELL_SENT}

# The wrappers in `signal` turn numbers into enums, at a cost that shows in a run of two milliseconds.
_bare = getattr(signal, "_signal")


def main(argument: str) -> None:
    plan = channel.decode(argument)
    linux.enter_user_namespace()
    cells, endings = leave_keeper_behind(plan)
    confinement = Confinement(plan["memoryBytes"], plan["processes"], bytes.fromhex(plan["seccomp"]))
    command: list[str] | None = plan["command"]
    sys.argv = [os.path.join(launcher.CODE, plan["entry"])]
    replay.install()
    steps = [] if command else harmless_steps(plan["imports"], plan["scratch"], confinement)
    linux.keep_capabilities(CAP_SYS_CHROOT | CAP_SYS_ADMIN)
    preload(steps)
    # The collector would otherwise write to every object, and so make each run copy every page.
    gc.collect()
    gc.freeze()

    log, line, *namespaces = serve(cells, endings)

    confinement.enter(namespaces)
    for source, descriptor in (log, 1), (log, 2), (line, channel.DESCRIPTOR):
        os.dup2(source, descriptor)
    cells.close()
    os.closerange(channel.DESCRIPTOR + 1, 1024)
    if command:
        for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
            _bare.signal(ignored_by_python, _bare.SIG_DFL)
        os.execve(command[0], command, plan["variables"])
    os.write(channel.DESCRIPTOR, b"\n")
    launcher.run()


def leave_keeper_behind(plan: dict[str, Any]) -> tuple[_socket.socket, int]:
    """Returns in a child, with where it gets cells and where it reports endings."""
    ipc = handover.take_ipc()
    cells, to_template = _socket.socketpair(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    from_template, endings = os.pipe()
    _bare.pthread_sigmask(signal.SIG_BLOCK, {CELL_SENT})
    if template := os.fork():
        cells.close()
        os.close(endings)
        Keeper(ipc, template, to_template, plan).serve(from_template)
    ipc.close()
    to_template.close()
    os.close(from_template)
    # It gives no orders, but keeps the number taken for its guests' channels.
    os.dup2(0, channel.DESCRIPTOR)
    return cells, endings


def serve(cells: _socket.socket, endings: int) -> list[int]:
    """Returns only in a guest, with the descriptors of its cell."""
    cell_of: dict[int, int] = {}
    on_child = _bare.signal(signal.SIGCHLD, _bare.SIG_DFL)
    _bare.pthread_sigmask(signal.SIG_BLOCK, EVENTS)
    while True:
        if _bare.sigwait(EVENTS) != CELL_SENT:
            while cell_of and (ended := os.waitpid(-1, os.WNOHANG))[0]:
                code = os.waitstatus_to_exitcode(ended[1])
                os.write(endings, ENDING.pack(cell_of.pop(ended[0], 0), code if code >= 0 else 128 - code))
            continue
        name, descriptors = handover.receive_descriptors(cells)
        try:
            if not (guest := fork_into(descriptors[2:])):
                _bare.signal(signal.SIGCHLD, on_child)
                _bare.pthread_sigmask(signal.SIG_UNBLOCK, EVENTS)
                return descriptors
            cell_of[guest] = int(name)
        except OSError as error:
            print(error, file=sys.stderr)
            os.write(endings, ENDING.pack(int(name), 1))
        for descriptor in descriptors:
            os.close(descriptor)
