"""Knows which step the running code is in. It is loaded at the first call or step."""

from __future__ import annotations

import sys
from _contextvars import ContextVar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threading import Thread

current: ContextVar[str] = ContextVar("pawl_step", default="")
_threads_follow = False


def let_threads_follow() -> None:
    """Puts a thread that is started inside a step in that step too, as an asyncio task is."""
    global _threads_follow
    if _threads_follow or "threading" not in sys.modules:
        return
    _threads_follow = True
    from threading import Thread

    start = Thread.start

    def start_in_step(self: Thread) -> None:
        if step := current.get():
            run = self.run

            def run_in_step() -> None:
                current.set(step)
                run()

            self.run = run_in_step
        start(self)

    Thread.start = start_in_step
