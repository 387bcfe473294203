"""Clocks that tell a resumed run what they told it before. Readings are in microseconds, on one track for each place."""

from __future__ import annotations

import gc
import time

import _pawl_tape as tape
from _pawl_hooks import after_import, caller_is_agent, replace
from _pawl_strands import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from _pawl_hooks import Function

LAST_MONOTONIC = "monotonic"
# Past so many values with no request between them, a clock moves in steps: a millisecond at first, and then longer.
FINE_VALUES = 10_000

_wall_ns, _monotonic_ns = time.time_ns, time.monotonic_ns
_originals: list[object] = []


class Clock:
    def __init__(self, now: Callable[[], int]) -> None:
        self._now = now
        self._latest = 0
        self.behind: int | None = None
        """In a rehearsal, a reading that was not recorded goes on from the last one that was."""

    def read(self) -> int:
        place = Place()
        value, _ = tape.track(self.track_at(place)).next(self._fresh)
        if self.behind is not None and value != self._latest:
            self.behind = self._now() - value
        if place.is_agents:
            tape.flush_eagerly()
        return value

    def track_at(self, place: Place) -> str:
        return f"c{place.name}{'w' if self is _wall else 'm'}"

    def _fresh(self) -> int:
        now, excess = self._now() - (self.behind or 0), tape.unsent_values / FINE_VALUES
        if excess < 1 or not 0 <= now - self._latest < 1000 * excess**2:
            self._latest = now
        return self._latest


class Monotonic:
    """The agent's own readings are recorded. A library's are not, since they decide when its loops wake up."""

    def __init__(self) -> None:
        self._clock = Clock(self._now)
        self._resumes_from: int | None = None
        self._shift = self._library_shift_ns = 0
        self._is_used = False

    def resume(self, last: int) -> None:
        self._resumes_from, self._is_used = last, True
        self._library_shift_ns = last * 1000 - _monotonic_ns()

    def read_ns(self, is_agents: bool) -> int:
        if not is_agents:
            return _monotonic_ns() + self._library_shift_ns
        self._is_used = True
        return self._clock.read() * 1000

    def for_libraries(self, seconds: float) -> float:
        """An instant that the agent worked out, by the clock that libraries have."""
        return seconds + (self._library_shift_ns / 1000 - self._shift) / 1e6 if self._resumes_from is None else seconds

    def mark(self) -> None:
        tape.listen()
        if self._is_used and (self._resumes_from is None or not tape.is_replaying):
            tape.keep(LAST_MONOTONIC, self._now())

    def _now(self) -> int:
        if self._resumes_from is not None:
            tape.listen()
            since_replay = max(0, _wall_ns() // 1000 - tape.ended_at_ms * 1000) if tape.ended_at_ms else 0
            self._shift, self._resumes_from = self._resumes_from + since_replay - _monotonic_ns() // 1000, None
        return _monotonic_ns() // 1000 + self._shift


_wall = Clock(lambda: _wall_ns() // 1000)
monotonic = Monotonic()


def begin(tracks: dict[str, list[Any]], rehearsed_from_ms: int | None) -> None:
    if rehearsed_from_ms is not None:
        _wall.behind = _wall_ns() // 1000 - rehearsed_from_ms * 1000
    if last := tracks.pop(LAST_MONOTONIC, None):
        monotonic.resume(last[0])
    tape.before_flush.append(monotonic.mark)


def install() -> None:
    replace(time, "time", lambda: _wall.read() / 1e6)
    replace(time, "time_ns", lambda: _wall.read() * 1000)
    for name in "monotonic", "perf_counter":
        replace(time, name, lambda: monotonic.read_ns(caller_is_agent()) / 1e9)
        replace(time, f"{name}_ns", lambda: monotonic.read_ns(caller_is_agent()))
    for name in "localtime", "gmtime", "ctime":
        replace(time, name, _of_now(getattr(time, name)))
    asctime, strftime = time.asctime, time.strftime

    def format_now(pattern: str, *when: Any) -> str:
        return strftime(pattern, *(when or [time.localtime()]))

    def spell_now(*when: Any) -> str:
        return asctime(*(when or [time.localtime()]))

    replace(time, "strftime", format_now)
    replace(time, "asctime", spell_now)
    after_import("datetime", _patch_datetime)
    after_import("asyncio", _patch_loop)


def _of_now(convert: Function) -> Function:
    def convert_now(seconds: float | None = None, /) -> Any:
        return convert(_wall.read() / 1e6 if seconds is None else seconds)

    return convert_now


def _patch_datetime(module: Any) -> None:
    def now(cls: Any, tz: Any = None) -> Any:
        return cls.fromtimestamp(_wall.read() / 1e6, tz)

    def utcnow(cls: Any) -> Any:
        return now(cls, module.timezone.utc).replace(tzinfo=None)

    def today(cls: Any) -> Any:
        return cls.fromtimestamp(_wall.read() / 1e6)

    # These types take no attributes, and a subclass in their place would fail the checks of native libraries.
    for kind, method in (module.datetime, now), (module.datetime, utcnow), (module.date, today):
        [members] = gc.get_referents(vars(kind))
        # The interpreter's cache of methods may still point at it.
        _originals.append(members[method.__name__])
        members[method.__name__] = classmethod(method)


def _patch_loop(asyncio: Any) -> None:
    def loop_time(_: object) -> float:
        return monotonic.read_ns(caller_is_agent()) / 1e9

    asyncio.BaseEventLoop.time = loop_time
