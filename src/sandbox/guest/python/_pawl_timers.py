"""Has the sleeps and timeouts that the agent's own code sets wait for their turn.

In a replay each asks for it as it is set, so that the gateway can bring it forward with the answers around it.
"""

from __future__ import annotations

import time

import _pawl_tape as tape
from _pawl_clock import monotonic
from _pawl_hooks import after_import, caller_is_agent, replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from _pawl_turns import Turn

POLL_SECONDS = 0.002
THREADING = ("/threading.py", "/concurrent/futures/", "/_pawl_timers.py")


def install() -> None:
    real_sleep = time.sleep

    def sleep(seconds: float, /) -> None:
        if not caller_is_agent() or not seconds > 0 or not (turn := _new_turn()):
            return real_sleep(seconds)
        if tape.is_replaying:
            return turn.wait(float(seconds))
        real_sleep(seconds)
        turn.wait()

    replace(time, "sleep", sleep)
    after_import("threading", _patch_threading)
    after_import("concurrent.futures", _patch_futures)
    after_import("asyncio", _patch_asyncio)


def _new_turn() -> Turn | None:
    from _pawl_turns import for_timer

    return for_timer()


def _wait_in_turn(has_happened: Callable[[float], bool], seconds: float) -> bool:
    """The time is up only once its turn has come, so an answer whose turn is first still counts."""
    if not (turn := _new_turn()):
        return has_happened(seconds)
    try:
        line = turn.ask(seconds, exact=True) if tape.is_replaying else None
        # The last of the time passes below, so that the turn is seen before whatever follows it.
        if has_happened(max(0, seconds - 0.1) if line else seconds):
            if line:
                line.listen()
            return not turn.has_come
        line = line or turn.ask()
        while not turn.has_come:
            happened = has_happened(POLL_SECONDS)
            line.listen()
            if happened and not turn.has_come:
                return True
        return False
    finally:
        turn.withdraw()


def _patch_threading(threading: Any) -> None:
    real_wait, real_join = threading.Event.wait, threading.Thread.join

    def wait(self: Any, timeout: float | None = None) -> bool:
        if not timeout or timeout < 0 or self.is_set() or not caller_is_agent(*THREADING):
            return real_wait(self, timeout)
        return _wait_in_turn(lambda seconds: real_wait(self, seconds), timeout)

    def join(self: Any, timeout: float | None = None) -> None:
        if not timeout or timeout < 0 or not caller_is_agent():
            return real_join(self, timeout)
        _wait_in_turn(lambda seconds: real_join(self, seconds) or not self.is_alive(), timeout)

    threading.Event.wait, threading.Thread.join = wait, join


def _patch_futures(futures: Any) -> None:
    real_result = futures.Future.result

    def result(self: Any, timeout: float | None = None) -> Any:
        def is_done_within(seconds: float) -> bool:
            try:
                self.exception(seconds)
            except futures.TimeoutError:
                return False
            return True

        if not timeout or timeout < 0 or self.done() or not caller_is_agent(*THREADING):
            return real_result(self, timeout)
        if not _wait_in_turn(is_done_within, timeout):
            raise futures.TimeoutError
        return real_result(self, 0)

    futures.Future.result = result


def _patch_asyncio(asyncio: Any) -> None:
    real_call_at = asyncio.BaseEventLoop.call_at

    class Timer(asyncio.TimerHandle):
        def start(self, turn: Turn, loop: Any, fire: Callable[[], object], context: Any) -> None:
            def fire_unless_cancelled() -> object:
                return self.cancelled() or fire()

            def ask(in_seconds: float = 0) -> None:
                turn.ask_in(loop, in_seconds, False, lambda: loop.is_closed() or loop.call_soon(fire_unless_cancelled, context=context))

            self.turn = turn
            self.due = ask(max(0, self.when() - loop.time())) if tape.is_replaying else real_call_at(loop, self.when(), ask)

        def cancel(self) -> None:
            if self.due:
                self.due.cancel()
            self.turn.withdraw()
            super().cancel()  # pyright: ignore[reportUnknownMemberType]

    def call_at(loop: Any, when: float, callback: Any, *args: Any, context: Any = None) -> Any:
        if not caller_is_agent("/asyncio/") or loop.is_closed() or not (turn := _new_turn()):
            return real_call_at(loop, when, callback, *args, context=context)
        from _contextvars import copy_context

        timer = Timer(monotonic.for_libraries(when) if caller_is_agent() else when, callback, args, loop, context)
        timer.start(turn, loop, lambda: callback(*args), copy_context() if context is None else context)
        return timer

    asyncio.BaseEventLoop.call_at = call_at
    if real_timeout_at := getattr(asyncio, "timeout_at", None):

        def timeout_at(when: float | None) -> Any:
            return real_timeout_at(monotonic.for_libraries(when) if when and caller_is_agent() else when)

        replace(asyncio, "timeout_at", timeout_at)
