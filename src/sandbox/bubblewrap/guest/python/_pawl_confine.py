"""Puts a fork of this process into a cell, under a run's limits."""

from __future__ import annotations

import ctypes
import os
import resource
import struct

import _pawl_linux as linux

SET_SECCOMP, SECCOMP_FILTER = 22, 2


def fork_into(namespaces: list[int]) -> int:
    linux.call("setns", namespaces[0], linux.NEW_PIDS)
    return os.fork()


class Confinement:
    def __init__(self, memory_bytes: int, processes: int, seccomp: bytes) -> None:
        self.folder = os.getcwd()
        self.limits = {resource.RLIMIT_DATA: memory_bytes, resource.RLIMIT_NPROC: processes}
        self.instructions = ctypes.create_string_buffer(seccomp)
        self.program = struct.pack("HP", len(seccomp) // 8, ctypes.addressof(self.instructions))

    def allow(self, memory_bytes: int) -> None:
        """For what a template has loaded, which a run may never import."""
        self.limits[resource.RLIMIT_DATA] += memory_bytes

    def enter(self, namespaces: list[int]) -> None:
        """For the child of `fork_into`, which has no privilege left afterwards."""
        for namespace in namespaces[1:]:
            linux.call("setns", namespace, 0)
        os.chdir(self.folder)
        os.setpgid(0, 1)
        # Process 1 is the keeper's, so it is hidden.
        linux.call("mount", b"proc", b"/proc", b"proc", linux.NO_SUID | linux.NO_DEVICES | linux.NO_EXEC, b"hidepid=4")
        # Processes are counted per user namespace, so a run needs its own to have a limit of its own.
        linux.enter_user_namespace()
        for kind, limit in self.limits.items():
            resource.setrlimit(kind, (limit, limit))
        linux.keep_capabilities(0)
        linux.call("prctl", SET_SECCOMP, SECCOMP_FILTER, self.program, 0, 0)
