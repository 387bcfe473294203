"""A warm sandbox before its guest has moved in."""

from __future__ import annotations

import _socket
import ctypes
import fcntl
import os
import signal
import struct

import _pawl_linux as linux

NAMESPACES = ("pid", "mnt", "net", "ipc", "uts")
SET_INTERFACE_FLAGS, LOOPBACK_UP = 0x8914, struct.pack("16sH22x", b"lo", 0x49)
FIRST_OPEN_PORT = "/proc/sys/net/ipv4/ip_unprivileged_port_start"
STACK_BYTES = 16 * 1024


class Cell:
    """Namespaces that no other run has, and their process 1. The process that makes it moves into them too."""

    def __init__(self, scratch: dict[str, int]) -> None:
        linux.call("unshare", linux.NEW_MOUNTS | linux.NEW_HOSTNAME | linux.NEW_IPC | linux.NEW_NETWORK)
        terminals = b"newinstance,ptmxmode=0666,mode=620"
        linux.call("mount", b"devpts", b"/dev/pts", b"devpts", linux.NO_SUID | linux.NO_EXEC, terminals)
        for path, size in scratch.items():
            options = b"mode=1777,size=%d" % size
            linux.call("mount", b"tmpfs", path.encode(), b"tmpfs", linux.NO_SUID | linux.NO_DEVICES, options)
        socket = _socket.socket()
        fcntl.ioctl(socket.fileno(), SET_INTERFACE_FLAGS, LOOPBACK_UP)
        socket.close()
        with open(FIRST_OPEN_PORT, "wb", buffering=0) as setting:
            setting.write(b"0")
        self._stack = ctypes.create_string_buffer(STACK_BYTES)
        self.pid = linux.start_idle_process(linux.NEW_PIDS, self._stack)
        os.setpgid(self.pid, self.pid)

    def open_namespaces(self) -> list[int]:
        return [os.open(f"/proc/{self.pid}/ns/{kind}", os.O_RDONLY) for kind in NAMESPACES]

    def destroy(self) -> None:
        """The kernel kills everything else in it."""
        try:
            os.kill(self.pid, signal.SIGKILL)
        except ProcessLookupError:
            pass
