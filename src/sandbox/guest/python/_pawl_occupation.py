"""Tells the gateway, while a member waits, whether a timer or a subprocess is about to give the agent more to do.

From outside, a thread that sleeps looks the same as one that waits, and the run would be suspended under it.
"""

from __future__ import annotations

import _thread
import os
import sys
import time

import _pawl_channel as channel
from _pawl_layout import IS_IN_SANDBOX

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

LOOK_SECONDS = 0.03
TIMED_WAITS = ("sleep", "_wait_in_turn")

_lock = _thread.allocate_lock()
_watches: set[Watch] = set()
_is_looking = False


class Watch:
    def __init__(self, loop: Any = None) -> None:
        self.loop = loop
        self.of_thread: dict[str, Any] = {}
        if loop:
            from _pawl_turns import of_this_thread

            self.of_thread = of_this_thread()

    def __enter__(self) -> None:
        global _is_looking
        # Outside a sandbox a run that waits is not suspended.
        if not IS_IN_SANDBOX:
            return
        # A script that does one thing at a time has nothing else to do.
        if not self.loop and _thread._count() == 0 and not _has_subprocess():  # pyright: ignore[reportPrivateUsage]
            return
        with _lock:
            _watches.add(self)
            if not _is_looking:
                _is_looking = True
                _thread.start_new_thread(_look, ())

    def __exit__(self, *_: object) -> None:
        with _lock:
            _watches.discard(self)

    def has_timer(self) -> bool:
        """In a replay the gateway holds the agent's own timers, in place of the loop."""
        line = self.of_thread.get("line")
        return bool(line and line.waiting) or any(not timer.cancelled() for timer in list(getattr(self.loop, "_scheduled", ())))


def _look() -> None:
    global _is_looking
    said = False
    while True:
        with _lock:
            by_loop = {id(watch.loop): watch for watch in _watches}
            is_occupied = bool(by_loop) and (
                _has_subprocess() or _has_sleeping_thread() or any(watch.has_timer() for watch in by_loop.values())
            )
            if is_occupied != said:
                said = is_occupied
                channel.send(channel.encode({"type": "tape", "occupied": said}))
            if not by_loop:
                _is_looking = False
                return
        time.sleep(LOOK_SECONDS)


def _has_subprocess() -> bool:
    try:
        return os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None
    except ChildProcessError:
        return False


def _has_sleeping_thread() -> bool:
    """A daemon does not keep a process alive, and so neither does it keep a run awake."""
    threading: Any = sys.modules.get("threading")
    frames = sys._current_frames()  # pyright: ignore[reportPrivateUsage]
    threads: list[Any] = getattr(threading, "enumerate", list)()
    return any(not thread.daemon and _is_sleeping(frames.get(thread.ident)) for thread in threads)


def _is_sleeping(frame: FrameType | None) -> bool:
    while frame:
        if frame.f_code.co_name in TIMED_WAITS and frame.f_code.co_filename.endswith("/_pawl_timers.py"):
            return True
        frame = frame.f_back
    return False
