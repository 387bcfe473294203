"""Loads a layer's modules once, and forks a guest into each cell that the keeper sends.

A template never receives a launch, so it holds no params. For Python it has none of an agent's code either.
"""

from __future__ import annotations

import _socket
import gc
import os
import signal
import sys

import _pawl_channel as channel
import _pawl_delivery as delivery
import _pawl_folder as folder
import _pawl_handover as handover
import _pawl_launcher as launcher
import _pawl_learning as learning
import _pawl_linux as linux
import _pawl_replay as replay
from _pawl_confine import Confinement, fork_into
from _pawl_keeper import CELL_SENT, ENDING, Keeper
from _pawl_layout import KIT, LAUNCH_FILE
from _pawl_preload import plug_holes, preload
from _pawl_traces import data_bytes
from _pawl_trial import try_out

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# What `setns` takes. With no others, the template cannot open the keeper's memory or descriptors.
CAP_SYS_CHROOT, CAP_SYS_ADMIN = 1 << 18, 1 << 21
EVENTS = {int(signal.SIGCHLD), CELL_SENT}

# The wrappers in `signal` turn numbers into enums, at a cost that shows in a run of two milliseconds.
_bare = getattr(signal, "_signal")


def main(argument: str) -> None:
    plan = channel.decode(argument) | delivery.receive_value()
    linux.enter_user_namespace()
    cells, endings = leave_keeper_behind(plan)
    confinement = Confinement(plan["memoryBytes"], plan["processes"], bytes.fromhex(plan["seccomp"]))
    command: list[str] | None = plan["command"]
    sys.argv = [os.path.join(launcher.CODE, "agent.py")]
    replay.install()
    findings = None if command else try_out(plan, confinement)
    linux.keep_capabilities(CAP_SYS_CHROOT | CAP_SYS_ADMIN)
    clocks: set[str] = set()
    if isinstance(findings, str):
        reason = findings
        learning.install(lambda name: None if "." in name or name in sys.stdlib_module_names else reason)
    elif findings:
        clocks.update(*(facts["clocks"] for facts in findings["facts"].values()))
        before = data_bytes()
        learning.install(preload(findings).provide)
        confinement.allow(min(data_bytes() - before, plan["memoryBytes"]) if findings["steps"] else 0)
    del findings, plan["modules"], plan["models"]
    # The collector would otherwise write to every object, and so make each run copy every page.
    gc.collect()
    _plugs = plug_holes()
    gc.freeze()

    log, line, *namespaces = serve(cells, endings)

    confinement.enter(namespaces)
    for source, descriptor in (log, 1), (log, 2), (line, channel.DESCRIPTOR):
        os.dup2(source, descriptor)
    cells.close()
    os.closerange(channel.DESCRIPTOR + 1, 1024)
    if command:
        folder.fill()
        for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
            _bare.signal(ignored_by_python, _bare.SIG_DFL)
        os.execve(command[0], command, plan["variables"])
    os.write(channel.DESCRIPTOR, b"\n")
    delivery.receive_code()
    launch = channel.await_launch()
    if (opening := launch.get("tape")) and not clocks.isdisjoint(opening["tracks"]):
        start_cold(launch, plan["variables"])
    launcher.run(launch)


def start_cold(launch: dict[str, Any], variables: dict[str, str]) -> NoReturn:
    """For a replay of an attempt that loaded a module by itself, which then noted another time than it has here."""
    os.unlink(LAUNCH_FILE)
    with open(handed_over := f"{LAUNCH_FILE}.anew", "wb") as file:
        file.write(channel.encode(launch))
    os.set_inheritable(channel.DESCRIPTOR, True)
    os.execve(sys.orig_argv[0], [*sys.orig_argv[:-2], f"{KIT}/launch-anew.py", handed_over], variables)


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
    forks = 0
    on_child = _bare.signal(signal.SIGCHLD, _bare.SIG_DFL)
    _bare.pthread_sigmask(signal.SIG_BLOCK, EVENTS)
    while True:
        if _bare.sigwait(EVENTS) != CELL_SENT:
            while cell_of and (ended := os.waitpid(-1, os.WNOHANG))[0]:
                code = os.waitstatus_to_exitcode(ended[1])
                os.write(endings, ENDING.pack(cell_of.pop(ended[0], 0), code if code >= 0 else 128 - code))
            continue
        name, descriptors = handover.receive_descriptors(cells)
        forks += 1
        learning.looks_for_models = forks.bit_count() == 1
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
