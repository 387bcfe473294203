"""The SDK's `step`."""

from __future__ import annotations

import _pawl_channel as channel
import _pawl_steps as steps
from _pawl_errors import CallError
from _pawl_json import find_loss
from _pawl_request import post
from _pawl_step_strand import StepStrand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")

_IS_COROUTINE = 0x80


def step(name: str, fn: Callable[[], T]) -> T:
    """Runs `fn` once in the whole run. A resumed run gets its value, which has to be JSON, from the journal.

    With an `async def` function, await the result.
    """
    if getattr(getattr(fn, "__code__", None), "co_flags", 0) & _IS_COROUTINE:
        later: Any = _step_later(name, fn)
        return later
    with _Step(name) as running:
        value = running.finish(fn()) if running.is_new else running.value
    running.strand.wait_for_turn()
    return value


async def _step_later(name: str, fn: Callable[[], Any]) -> Any:
    with _Step(name) as running:
        value = running.finish(await fn()) if running.is_new else running.value
    await running.strand.await_turn()
    return value


class _Step:
    def __init__(self, name: str) -> None:
        status, _, text = post("/step/begin", channel.encode(name))
        self.name = name
        self.is_new = self._is_open = status == 201
        self.value: Any = None if self.is_new else channel.decode(text)
        self._handle = text

    def __enter__(self) -> _Step:
        steps.let_threads_follow()
        self._outer = steps.current.set(self._handle if self.is_new else steps.current.get())
        self.strand = StepStrand(is_run=self.is_new)
        return self

    def finish(self, value: object) -> Any:
        """Returns the value as a replay will: a tuple has become a list."""
        if loss := find_loss(value, f"The value of step {self.name!r}"):
            raise CallError("NOT_JSON", loss)
        encoded = channel.encode(value)
        self.strand.finish()
        post("/step/finish", encoded)
        self._is_open = False
        return channel.decode(encoded.decode())

    def __exit__(self, *_: object) -> None:
        self.strand.leave()
        if self._is_open:
            post("/step/fail", b"")
        self._outer.var.reset(self._outer)
