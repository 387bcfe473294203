"""Runs an agent's leading imports ahead of its runs, as far as a fork of the result is as good as a cold start."""

from __future__ import annotations

import gc
import os
import select
import signal
import sys

import _pawl_launcher as launcher
from _pawl_cell import Cell
from _pawl_confine import Confinement, fork_into

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Step = Callable[[], None]


def harmless_steps(statements: list[str], scratch: dict[str, int], confinement: Confinement) -> list[Step]:
    """Tries the steps in a sandbox that is thrown away. It writes a byte for each one that passes."""
    steps = [launcher.set_up_interpreter, *map(as_step, statements)]
    if not statements and not os.path.isdir(launcher.LAYER):
        return steps
    results, report = os.pipe()
    if maker := os.fork():
        os.close(report)
        os.waitpid(maker, 0)
        with open(results, "rb") as passed:
            return steps[: len(passed.read())]
    try:
        cell = Cell(scratch)
        namespaces = cell.open_namespaces()
        if trial := fork_into(namespaces):
            os.waitpid(trial, 0)
            cell.destroy()
        else:
            confinement.enter(namespaces)
            try_out(steps, report)
    finally:
        os._exit(0)


def preload(steps: list[Step]) -> None:
    before = holdings()
    # Whatever the trial showed, no import here can find one of the agent's files.
    finders: dict[str, Any] = sys.path_importer_cache
    finders[launcher.CODE] = None
    for step in steps:
        step()
    finders.pop(launcher.CODE, None)
    if holdings() != before:
        sys.exit("A package kept something open at import that it had not kept in a trial.")


def as_step(statement: str) -> Step:
    # Python shows a deprecation warning only to the main script.
    return lambda: exec(statement, {"__name__": "__main__"})


def try_out(steps: list[Step], report: int) -> None:
    left_a_trace = watch()
    for step in steps:
        step()
        if left_a_trace():
            return
        os.write(report, b".")


def watch() -> Callable[[], bool]:
    """Ends the trial before a step does what belongs to a run, and returns a check for what a step left behind."""
    printed, log = os.pipe2(os.O_NONBLOCK)
    os.dup2(log, 1)
    os.dup2(log, 2)
    urandom = os.urandom

    def guarded_urandom(size: int) -> bytes:
        # numpy seeds its global generator while its own module loads, and each run seeds it again.
        numpy_random = sys.modules.get("numpy.random")
        return urandom(size) if numpy_random and not hasattr(numpy_random, "seed") else os._exit(0)

    os.urandom = guarded_urandom
    known = set(sys.modules)
    import random

    # In a cold start, the agent's own module of such a name would be the one that a package gets.
    if not known.issuperset(sys.modules.keys() & {name.partition(".")[0] for name in os.listdir(launcher.CODE)}):
        os._exit(0)
    state, before, files = random.getstate(), holdings(), os.listdir(launcher.CODE)
    sys.addaudithook(refuse_run_work)
    return lambda: bool(
        random.getstate() != state
        or has_own_generator(random)
        or select.select([printed], [], [], 0)[0]
        or any(os.listdir(folder) for folder in ("/tmp", "/dev/shm"))
        or os.listdir(launcher.CODE) != files
        or [name for name in os.listdir("/proc") if name.isdigit()] != ["2"]
        or holdings() != before
    )


def refuse_run_work(event: str, arguments: tuple[Any, ...]) -> None:
    """The gateway and the agent's own files, code or data, are for runs alone."""
    path = arguments[0] if event in ("open", "ctypes.dlopen") else arguments[1] if event == "import" else None
    is_agents = isinstance(path, (str, bytes)) and os.path.abspath(os.fsdecode(path)).startswith(f"{launcher.CODE}/")
    if is_agents or event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        os._exit(0)


def has_own_generator(random: Any) -> bool:
    """Whether a package holds a generator that every run would continue from the same point."""
    if (numpy_random := sys.modules.get("numpy.random")) and numpy_random.get_state()[2] != 623:
        return True  # It was seeded or drawn from.
    kinds = {kind for kind in set(map(type, gc.get_objects())) if issubclass(kind, random.Random)}
    seeded = {kind for kind in kinds if not issubclass(kind, random.SystemRandom)}
    return sum(type(each) in seeded for each in gc.get_objects()) > 1


def holdings() -> object:
    """What a fork would share with other runs, or lose: descriptors, shared memory, threads and timers."""
    if len(os.listdir("/proc/self/task")) > 1:
        # A pool that is safe to fork, such as OpenBLAS's, stops its threads now and starts them on demand.
        os.waitpid(os.fork() or os._exit(0), 0)
    with open("/proc/self/maps") as maps:
        shared = [line for line in maps if " rw-s " in line or " rwxs " in line]
    return os.listdir("/proc/self/fd"), shared, os.listdir("/proc/self/task"), signal.getitimer(signal.ITIMER_REAL)
