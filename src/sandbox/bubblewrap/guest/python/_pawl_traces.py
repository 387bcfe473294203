"""What a module may leave behind as it loads that a fork would share with other runs, lose, or show too early."""

from __future__ import annotations

import mmap
import os
import select
import signal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGALRM, signal.SIGCHLD, signal.SIGPIPE)
LOGS_WARNINGS = 30


def holdings() -> dict[str, object]:
    if len(os.listdir("/proc/self/task")) > 1:
        # A pool that is safe to fork, such as OpenBLAS's, stops its threads now and starts them on demand.
        os.waitpid(os.fork() or os._exit(0), 0)
    with open("/proc/self/maps") as maps:
        shared = [line for line in maps if " rw-s " in line or " rwxs " in line]
    return {
        "leaves a thread running": len(os.listdir("/proc/self/task")),
        "leaves a file open": os.listdir("/proc/self/fd"),
        "maps shared memory": shared,
        "sets a timer": signal.getitimer(signal.ITIMER_REAL),
    }


def data_bytes() -> int:
    """What counts against a process's limit on memory."""
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmData")) * 1024


class Traces:
    """For a process in a sandbox of its own, whose log it takes over."""

    def __init__(self, folders: list[str]) -> None:
        self._folders = folders
        self._printed, log = os.pipe2(os.O_NONBLOCK)
        os.dup2(log, 1)
        os.dup2(log, 2)
        self._before: dict[str, object] = {}
        self._libraries: set[str] = set()
        self.watches_path = False
        """Not while the `.pth` files run, whose work that is."""

    def begin(self) -> None:
        self._before, self._libraries = self._now(), _libraries()

    def find(self, variables: set[str]) -> str | None:
        """What has been done since `begin`. Native code reads variables unseen, so its file is searched for their names."""
        if trace := next((trace for trace, value in self._now().items() if value != self._before[trace]), None):
            return trace
        for library in _libraries() - self._libraries if variables else ():
            self._libraries.add(library)
            with open(library, "rb") as file, mmap.mmap(file.fileno(), 0, mmap.MAP_PRIVATE, mmap.PROT_READ) as content:
                if name := next((each for each in sorted(variables) if "_" in each and content.find(each.encode()) >= 0), None):
                    return f"has native code that reads {name}, which the agent sets"
        return None

    def _now(self) -> dict[str, object]:
        root: Any = getattr(sys.modules.get("logging"), "root", None)
        return {
            **holdings(),
            "prints": bool(select.select([self._printed], [], [], 0)[0]),
            "writes a file": _paths_in(self._folders),
            "leaves a process running": _later_processes(),
            "sets up the root logger": root and (root.handlers or root.level != LOGS_WARNINGS) or None,
            "handles a signal": [signal.getsignal(each) for each in SIGNALS],
            "replaces a standard stream": (sys.stdin, sys.stdout, sys.stderr),
            "changes the module search path or the working folder": (self.watches_path and sys.path[:], os.getcwd()),
        }

    def clear(self) -> None:
        """Undoes what a fork of this process has left in the sandbox."""
        while processes := _later_processes():
            try:
                os.kill(processes[0], signal.SIGKILL)
            except ProcessLookupError:
                pass
            select.select([], [], [], 0.001)
        while select.select([self._printed], [], [], 0)[0]:
            os.read(self._printed, 1 << 16)
        for path in reversed(_paths_in(self._folders)):
            (os.rmdir if os.path.isdir(path) and not os.path.islink(path) else os.unlink)(path)


def _later_processes() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and int(name) > os.getpid()]


def _paths_in(folders: list[str]) -> list[str]:
    entries = [entry for folder in folders for entry in os.scandir(folder)]
    inner = [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
    return [entry.path for entry in entries] + (_paths_in(inner) if inner else [])


def _libraries() -> set[str]:
    with open("/proc/self/maps") as maps:
        return {line[line.index("/") : -1] for line in maps if " r-xp " in line and "/" in line}
