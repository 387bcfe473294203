"""Makes a sandbox inside the template's own, out of namespaces that no other run has."""

from __future__ import annotations

import _socket
import ctypes
import fcntl
import os
import resource
import struct

NEW_MOUNTS, NEW_HOSTNAME, NEW_IPC, NEW_USERS, NEW_PIDS, NEW_NETWORK = (1 << bit for bit in (17, 26, 27, 28, 29, 30))
NO_SUID, NO_DEVICES, NO_EXEC = 2, 4, 8
SET_DUMPABLE, SET_SECCOMP, SECCOMP_FILTER = 4, 22, 2
SET_INTERFACE_FLAGS, LOOPBACK_UP = 0x8914, struct.pack("16sH22x", b"lo", 0x49)
THIS_PROCESS, NO_CAPABILITIES = struct.pack("Ii", 0x20080522, 0), bytes(24)

_libc = ctypes.CDLL(None, use_errno=True)
_libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_void_p] * 4]
_libc.mount.argtypes = [*[ctypes.c_char_p] * 3, ctypes.c_ulong, ctypes.c_char_p]
_functions = {name: getattr(_libc, name) for name in ("capset", "mount", "prctl", "setns", "unshare")}


def _call(name: str, *arguments: object) -> None:
    if _functions[name](*arguments) != 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def enter_user_namespace(others: int = 0) -> None:
    """The process keeps its ids, and gains every capability over namespaces that it makes from here on."""
    user, group = os.getuid(), os.getgid()
    _call("unshare", NEW_USERS | others)
    for name, text in ("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1"):
        descriptor = os.open(f"/proc/self/{name}", os.O_WRONLY)
        os.write(descriptor, text.encode())
        os.close(descriptor)


def hide_memory() -> None:
    """Other processes of the same user can no longer open this one's memory or descriptors."""
    _call("prctl", SET_DUMPABLE, 0, 0, 0, 0)


class Confinement:
    def __init__(self, scratch: dict[str, int], memory_bytes: int, processes: int, seccomp: bytes) -> None:
        self.mounts = [
            (b"proc", b"/proc", NO_SUID | NO_DEVICES | NO_EXEC, b""),
            (b"devpts", b"/dev/pts", NO_SUID | NO_EXEC, b"newinstance,ptmxmode=0666,mode=620"),
            *((b"tmpfs", path.encode(), NO_SUID | NO_DEVICES, b"mode=1777,size=%d" % size) for path, size in scratch.items()),
        ]
        self.limits = {resource.RLIMIT_DATA: memory_bytes, resource.RLIMIT_NPROC: processes}
        self.instructions = ctypes.create_string_buffer(seccomp)
        self.program = struct.pack("HP", len(seccomp) // 8, ctypes.addressof(self.instructions))
        self.own_pids = os.open("/proc/self/ns/pid", os.O_RDONLY)

    def fork_first_process(self) -> int:
        """Forks process 1 of a new process namespace."""
        _call("setns", self.own_pids, NEW_PIDS)
        _call("unshare", NEW_PIDS)
        return os.fork()

    def isolate(self) -> None:
        """Gives that process its own network, IPC, scratch folders and view of processes."""
        _call("unshare", NEW_MOUNTS | NEW_HOSTNAME | NEW_IPC | NEW_NETWORK)
        for kind, path, flags, options in self.mounts:
            _call("mount", kind, path, kind, flags, options)
        socket = _socket.socket()
        fcntl.ioctl(socket.fileno(), SET_INTERFACE_FLAGS, LOOPBACK_UP)
        socket.close()

    def give_up_privileges(self) -> None:
        # Processes are counted per user namespace, so a run needs its own to have a limit of its own.
        enter_user_namespace()
        for kind, limit in self.limits.items():
            resource.setrlimit(kind, (limit, limit))
        _call("capset", THIS_PROCESS, NO_CAPABILITIES)
        _call("prctl", SET_SECCOMP, SECCOMP_FILTER, self.program, 0, 0)
