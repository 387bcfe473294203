"""The system calls that Python has no function for."""

from __future__ import annotations

import ctypes
import os
import signal
import struct

NEW_MOUNTS, NEW_HOSTNAME, NEW_IPC, NEW_USERS, NEW_PIDS, NEW_NETWORK = (1 << bit for bit in (17, 26, 27, 28, 29, 30))
SAME_MEMORY, SAME_DESCRIPTORS = 0x100, 0x400
NO_SUID, NO_DEVICES, NO_EXEC = 2, 4, 8
THIS_PROCESS = struct.pack("Ii", 0x20080522, 0)

_libc = ctypes.CDLL(None, use_errno=True)
_libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_void_p] * 4]
_libc.mount.argtypes = [*[ctypes.c_char_p] * 3, ctypes.c_ulong, ctypes.c_char_p]
_libc.clone.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p]
_functions = {name: getattr(_libc, name) for name in ("capset", "clone", "mount", "prctl", "setns", "unshare")}


def call(name: str, *arguments: object) -> int:
    if (result := _functions[name](*arguments)) == -1:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
    return result


def enter_user_namespace() -> None:
    """The process keeps its ids, and gains every capability over namespaces that it makes from here on."""
    user, group = os.getuid(), os.getgid()
    call("unshare", NEW_USERS)
    for name, text in (b"setgroups", b"deny"), (b"uid_map", b"%d %d 1" % (user, user)), (b"gid_map", b"%d %d 1" % (group, group)):
        descriptor = os.open(b"/proc/self/" + name, os.O_WRONLY)
        os.write(descriptor, text)
        os.close(descriptor)


def keep_capabilities(mask: int) -> None:
    call("capset", THIS_PROCESS, struct.pack("II16x", mask, mask))


def start_idle_process(namespaces: int, stack: ctypes.Array[ctypes.c_char]) -> int:
    """It only sleeps, on `stack`. So it can share this process's memory, which spares the cost of a fork."""
    flags = namespaces | SAME_MEMORY | SAME_DESCRIPTORS | signal.SIGCHLD
    return call("clone", _libc.pause, ctypes.addressof(stack) + len(stack), flags, None)
