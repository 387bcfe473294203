"""Makes and ends an image's warm sandboxes at the server's word, and has the template fork a guest into each.

Node trusts whatever arrives over IPC, so only the keeper, which runs no package's code, holds that socket.
"""

from __future__ import annotations

import _socket
import os
import select
import signal
import struct
import sys

import _pawl_channel as channel
import _pawl_handover as handover
import _pawl_linux as linux
from _pawl_cell import Cell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# From the server: the id of a cell to end, or 0 for a new one.
ORDER = struct.Struct("<I")
# From the template: a cell's id, and the exit code of its guest.
ENDING = struct.Struct("<II")
# To the template, with each new cell. Signals of this kind are queued, and not merged.
CELL_SENT = int(signal.SIGRTMIN)


class Keeper:
    def __init__(self, ipc: _socket.socket, template: int, to_template: _socket.socket, plan: dict[str, Any]) -> None:
        self.ipc, self.template, self.to_template, self.plan = ipc, template, to_template, plan
        self.cells: dict[int, Cell] = {}
        # Each cell's process 1 inherits these: it reaps its orphans, and no signal from inside can wake it.
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        linux.call("unshare", linux.NEW_MOUNTS)
        self.own_mounts = os.open("/proc/self/ns/mnt", os.O_RDONLY)

    def serve(self, endings: int) -> NoReturn:
        sources = [endings, channel.DESCRIPTOR, self.ipc.fileno()]
        while True:
            for source in select.select(sources, [], [])[0]:
                # What Node sends over IPC only acknowledges a socket.
                received = os.read(source, 4096) or os._exit(1)
                if source == endings:
                    for name, exit_code in ENDING.iter_unpack(received):
                        self.end(name, exit_code)
                elif source == channel.DESCRIPTOR:
                    for (name,) in ORDER.iter_unpack(received):
                        self.obey(name)

    def obey(self, name: int) -> None:
        if name:
            self.end(name, 128 + signal.SIGKILL)
        else:
            self.try_to_add()

    def try_to_add(self) -> None:
        try:
            self.add()
        except OSError as error:
            # The server stops a template that has failed, which frees whatever was made.
            print(error, file=sys.stderr)
            self.ipc.sendall(b"0\n")
        linux.call("setns", self.own_mounts, linux.NEW_MOUNTS)

    def add(self) -> None:
        cell = Cell(self.plan["scratch"])
        self.cells[cell.pid] = cell
        # /dev/stdout can be opened only if the log is a pipe.
        (servers_log, log), (line, servers_line) = os.pipe(), _socket.socketpair()
        servers = *map(handover.listen, self.plan["addresses"]), (servers_log, "stream"), (servers_line.detach(), "stream")
        guests = [log, line.detach(), *cell.open_namespaces()]
        handover.send_descriptors(self.to_template, b"%d" % cell.pid, guests)
        os.kill(self.template, CELL_SENT)
        for descriptor in guests:
            os.close(descriptor)
        for descriptor, kind in servers:
            handover.hand_over(self.ipc, descriptor, kind, cell.pid)

    def end(self, name: int, exit_code: int) -> None:
        if cell := self.cells.pop(name, None):
            cell.destroy()
            self.ipc.sendall(b"[%d,%d]\n" % (name, exit_code))
