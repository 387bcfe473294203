"""The agent's timers, and the ends of its steps, take turns with its answers, in an order that the gateway records."""

from __future__ import annotations

import _socket
import _thread
from time import monotonic

import _pawl_channel as channel
import _pawl_gateway as gateway
import _pawl_tape as tape
from _pawl_steps import current as current_step
from _pawl_strands import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

HEAD = b"POST /turns HTTP/1.1\r\nhost: pawl\r\ntransfer-encoding: chunked\r\n\r\n"
# A place's later timers just fire, so that a heartbeat cannot fill the journal.
TURNS_PER_PLACE = 10_000

_thread_state: Any = _thread._local()  # pyright: ignore[reportPrivateUsage]


class Line:
    """One thread's connection. It sends a JSON line for each turn that it wants, and gets `>name` when that has come."""

    def __init__(self) -> None:
        self.socket = gateway.connect()
        self.socket.sendall(HEAD)
        self.waiting: dict[str, Callable[[], object]] = {}
        self.loop: object = None
        self._unfinished = b""

    def __del__(self) -> None:
        self.socket.close()

    def send(self, message: object) -> None:
        line = channel.encode(message) + b"\n"
        self.socket.sendall(b"%x\r\n%b\r\n" % (len(line), line))

    def listen(self, timeout: float = 0) -> None:
        self.socket.settimeout(timeout)
        try:
            received = self.socket.recv(1 << 16)
        except (BlockingIOError, _socket.timeout):
            return
        finally:
            self.socket.settimeout(None)
        if not received:
            raise ConnectionError("The gateway closed the connection.")
        *lines, self._unfinished = (self._unfinished + received).split(b"\n")
        for line in lines:
            if line.startswith(b">") and (take := self.waiting.pop(line[1:].decode(), None)):
                take()


class Turn:
    def __init__(self, name: str) -> None:
        self.name, self.step = name, current_step.get()
        self.set_at = monotonic()
        self.has_come = False
        self.line: Line | None = None

    def ask(self, in_seconds: float = 0, exact: bool = False, then: Callable[[], object] = object) -> Line:
        """In a replay a turn may come sooner than that, unless it is `exact`."""
        line: Line = getattr(_thread_state, "line", None) or Line()
        self.line = _thread_state.line = line

        def take() -> None:
            self.has_come = True
            then()

        line.waiting[self.name] = take
        when = {"ms": min(in_seconds * 1000, 2**31 - 1), "ageMs": (monotonic() - self.set_at) * 1000, "exact": exact}
        line.send({"ask": self.name, "step": self.step, **when})
        return line

    def ask_in(self, loop: Any, in_seconds: float, exact: bool, then: Callable[[], object]) -> None:
        line = self.ask(in_seconds, exact, then)
        if line.loop is not loop:
            line.loop = loop
            loop.add_reader(line.socket.fileno(), line.listen)

    def wait(self, in_seconds: float = 0, exact: bool = False) -> None:
        line = self.ask(in_seconds, exact)
        try:
            while not self.has_come:
                line.listen(1)
        finally:
            self.withdraw()

    def withdraw(self) -> None:
        if self.line and self.line.waiting.pop(self.name, None):
            self.line.send({"withdraw": self.name})


def of_this_thread() -> dict[str, Any]:
    """For another thread to look at. It holds the `line`, once there is one."""
    return _thread_state.__dict__


def for_timer() -> Turn | None:
    if not tape.is_recording:
        return None
    tape.listen()
    place = Place()
    count = place.count("timer")
    return Turn(f"{place.name}.{count}") if count <= TURNS_PER_PLACE else None
