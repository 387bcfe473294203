"""Names where code is running, in a way that every attempt of a run agrees on.

A strand is a thread, a pool's job, a task, a process or a step. It is named after the place that started it, so its
name does not depend on how it is scheduled. A place is a strand, or an import, with the lines on its stack.
"""

from __future__ import annotations

import _thread
import posix
import sys

from _pawl_hooks import CODE, after_import, replace
from _pawl_layout import IS_IN_SANDBOX, LAYER, as_in_sandbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from _pawl_hooks import Function

# The standard library's lines are left out, since another worker may have another release of it.
SOURCES = (CODE, f"{LAYER}/")
# By this the gateway knows a call that a replay will not make again once its step has finished.
IN_STEP = "step."

_kernel_bytes = posix.urandom
_thread_state: Any = _thread._local()  # pyright: ignore[reportPrivateUsage]
_asyncio: Any = None

shifts: dict[str, list[tuple[int, int | None]]] = {}
"""In a rehearsal, by file: from each of these lines on, how far away it was in the recorded code. A new line was nowhere."""


class Strand:
    def __init__(self, name: str, module: str = "") -> None:
        self.name = name
        self.module = module
        """The file whose top level it was started from."""
        self.counts: dict[str, int] = {}
        self.generators: dict[object, Any] = {}


class Place:
    def __init__(self) -> None:
        self.strand = strand = current()
        self.module = ""
        lines: list[tuple[str, int]] = []
        frame: FrameType | None = sys._getframe(1)  # pyright: ignore[reportPrivateUsage]
        while frame and not self.module:
            code = frame.f_code
            file = code.co_filename if IS_IN_SANDBOX else as_in_sandbox(code.co_filename)
            if file.startswith(SOURCES):
                line = frame.f_lineno or 0
                lines.append((file, _as_recorded(file, line) if file in shifts else line))
            if code.co_name == "<module>" and file[:1] == "/":
                self.module = file
            frame = frame.f_back
        self.is_agents = bool(lines) and lines[0][0].startswith(CODE)
        # An import is the same wherever it happens to come first.
        root = strand.name if self.module in ("", strand.module) else self.module
        # Every attempt has the same hash seed. As a set, the lines give a recursion few places, and not one for each path.
        self.name = f"{hash((root, frozenset(lines))) % 2**64:x}"

    def count(self, kind: str) -> int:
        """How many things of this kind it has started, with the one that it is starting."""
        counts, key = self.strand.counts, kind + self.name
        counts[key] = counts.get(key, 0) + 1
        return counts[key]


def _as_recorded(file: str, line: int) -> int:
    by = next((by for start, by in reversed(shifts[file]) if start <= line), 0)
    return -line if by is None else line + by


def current() -> Strand:
    if strand := getattr(_holder(), "pawl_strand", None) or getattr(_thread_state, "pawl_strand", None):
        return strand
    # Native code started this thread.
    _thread_state.pawl_strand = Strand(_kernel_bytes(8).hex())
    return _thread_state.pawl_strand


def spawn(kind: str) -> Strand:
    place = Place()
    prefix = IN_STEP if kind == "step" or place.strand.name.startswith(IN_STEP) else ""
    return Strand(f"{prefix}{hash((place.name, kind, place.count(kind))) % 2**64:x}", place.module)


def enter(strand: Strand) -> Strand:
    """Puts the running thread or task on this strand, and returns the one that it was on."""
    before = current()
    _holder().pawl_strand = strand
    return before


def install() -> None:
    after_import("threading", _follow_threads)
    after_import("concurrent.futures.thread", _follow_jobs)
    after_import("concurrent.futures", _hash_futures)
    after_import("asyncio", _follow_tasks)


def _holder() -> Any:
    loop = _asyncio and _asyncio._get_running_loop()
    return (loop and _asyncio.current_task(loop)) or _thread_state


def _on(strand: Strand, function: Function) -> Function:
    def run_on_strand(*args: Any, **kwargs: Any) -> Any:
        before = enter(strand)
        try:
            return function(*args, **kwargs)
        finally:
            enter(before)

    return run_on_strand


def _follow_threads(threading: Any) -> None:
    start = threading.Thread.start

    def start_on_strand(self: Any) -> None:
        run = _on(spawn("thread"), self.run)

        def run_once() -> None:
            self.__dict__.pop("run", None)
            run()

        self.run = run_once
        start(self)

    threading.Thread.start = start_on_strand


def _follow_jobs(module: Any) -> None:
    submit = module.ThreadPoolExecutor.submit

    def submit_on_strand(self: Any, function: Function, /, *args: Any, **kwargs: Any) -> Any:
        return submit(self, _on(spawn("job"), function), *args, **kwargs)

    module.ThreadPoolExecutor.submit = submit_on_strand


def _hash_futures(futures: Any) -> None:
    """`wait` and `as_completed` keep futures in sets, whose order would otherwise follow their addresses."""
    initialize = futures.Future.__init__

    def initialize_with_hash(self: Any) -> None:
        self.pawl_hash = hash(spawn("future").name)
        initialize(self)

    def hash_of(self: Any) -> int:
        return getattr(self, "pawl_hash", id(self))

    futures.Future.__init__, futures.Future.__hash__ = initialize_with_hash, hash_of


def _follow_tasks(asyncio: Any) -> None:
    global _asyncio
    _asyncio = asyncio
    as_completed = asyncio.as_completed

    class Task(asyncio.Task):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            self.pawl_strand = spawn("task")
            self.pawl_hash = hash(self.pawl_strand.name)
            super().__init__(*args, **kwargs)  # pyright: ignore[reportUnknownMemberType]

        def __hash__(self) -> int:
            return self.pawl_hash

    # It would start coroutines in the order of their addresses.
    def as_completed_in_order(fs: Any, **kwargs: Any) -> Any:
        if _asyncio._get_running_loop() and not asyncio.isfuture(fs) and not asyncio.iscoroutine(fs):
            fs = [asyncio.ensure_future(each) for each in dict.fromkeys(fs)]
        return as_completed(fs, **kwargs)

    asyncio.tasks.Task = Task
    if hasattr(asyncio, "eager_task_factory"):
        asyncio.eager_task_factory = asyncio.create_eager_task_factory(Task)
    replace(asyncio, "as_completed", as_completed_in_order)
