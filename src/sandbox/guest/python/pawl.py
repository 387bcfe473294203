"""The Pawl SDK. It is in every sandbox, and needs no dependency. Outside a run it can be imported, but not used."""

from __future__ import annotations

import _pawl_channel as _channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _pawl_call import call, tool_url
    from _pawl_children import Child, start
    from _pawl_emit import emit
    from _pawl_errors import CallError, OutputError
    from _pawl_files import attach
    from _pawl_output import output
    from _pawl_run import run
    from _pawl_state import session, state
    from _pawl_step import step
    from _pawl_waits import ask, ask_async, callback_url, sleep, sleep_async, sleep_until, sleep_until_async, wait, wait_async

__all__ = [
    "CallError",
    "Child",
    "OutputError",
    "ask",
    "ask_async",
    "attach",
    "call",
    "callback_url",
    "emit",
    "model",
    "output",
    "params",
    "run",
    "session",
    "sleep",
    "sleep_async",
    "sleep_until",
    "sleep_until_async",
    "start",
    "state",
    "step",
    "tool_url",
    "wait",
    "wait_async",
]

# A member's module is loaded at its first use, so that a run pays only for those that it has.
_MODULES = {
    "CallError": "_pawl_errors",
    "Child": "_pawl_children",
    "OutputError": "_pawl_errors",
    "ask": "_pawl_waits",
    "ask_async": "_pawl_waits",
    "attach": "_pawl_files",
    "call": "_pawl_call",
    "callback_url": "_pawl_waits",
    "emit": "_pawl_emit",
    "output": "_pawl_output",
    "run": "_pawl_run",
    "session": "_pawl_state",
    "sleep": "_pawl_waits",
    "sleep_async": "_pawl_waits",
    "sleep_until": "_pawl_waits",
    "sleep_until_async": "_pawl_waits",
    "start": "_pawl_children",
    "state": "_pawl_state",
    "step": "_pawl_step",
    "tool_url": "_pawl_call",
    "wait": "_pawl_waits",
    "wait_async": "_pawl_waits",
}

params: dict[str, Any] = _channel.launch["params"] if _channel.launch else _channel.absent("params")
"""The run's params, checked against PARAMS and with its defaults filled in. A file is given as its path."""

model: str | None = _channel.launch.get("model")
"""The id of the model that the run's snapshot gives this agent."""


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'pawl' has no attribute {name!r}")
        return globals().setdefault(name, getattr(__import__(_MODULES[name]), name))
