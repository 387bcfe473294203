"""The Pawl SDK. It is in every sandbox, and needs no dependency."""

from __future__ import annotations

import _pawl_channel as _channel
from _pawl_json import find_loss as _find_loss

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")

__all__ = ["CallError", "OutputError", "call", "model", "output", "params", "step", "tool_url"]

_IS_COROUTINE = 0x80

params: dict[str, Any] = _channel.launch["params"]
"""The run's params, checked against PARAMS and with its defaults filled in."""

model: str | None = _channel.launch.get("model")
"""The id of the model that the run's snapshot gives this agent."""


class CallError(_channel.RunEnding):
    """A call that the gateway refused, that failed, or whose tool did not answer with a 2xx status."""

    def __init__(self, code: str, message: str, status: int | None = None, body: str | None = None) -> None:
        super().__init__(code, message, status, body)
        self.code = code
        """Such as NOT_GRANTED or APPROVAL_REJECTED. TOOL_ERROR comes with the tool's status and body."""
        self.status = status
        self.body = body
        if code in ("APPROVAL_REJECTED", "OUTCOME_UNKNOWN"):
            self.run_code = code

    def __str__(self) -> str:
        return f"{self.code}: {self.args[1]}"


class OutputError(_channel.RunEnding, ValueError):
    """The value cannot be the run's result as it is."""

    run_code = "OUTPUT_INVALID"


def output(value: object) -> None:
    """Sets the run's JSON result. The last call wins."""
    if loss := _find_loss(value, "output"):
        raise OutputError(loss)
    encoded = _channel.encode(value)
    limit: int = _channel.launch["maxOutputBytes"]
    if len(encoded) > limit:
        raise OutputError(f"The output has {len(encoded)} bytes, over the limit of {limit / 2**20:g} MiB.")
    _channel.send(b'{"type":"output","value":%b}' % encoded)


def call(uses: str, args: dict[str, Any] | None = None) -> Any:
    """Calls `tool.<name>.<operation>`, and returns its JSON or else its text. Raises `CallError`.

    If the call needs approval, the run is suspended here. It starts again from the top once that is decided.
    """
    given: object = {} if args is None else args
    if loss := _find_loss(given, "arguments"):
        raise CallError("ARGUMENTS_INVALID", loss)
    _, headers, text = _post("/call", _channel.encode({"uses": uses, "args": given}))
    if (status := int(headers["pawl-status"])) >= 300:
        raise CallError("TOOL_ERROR", f"{uses} answered {status}: {text[:300]}", status, text)
    return _channel.decode(text.lstrip()) if headers["content-type"] == "application/json" else text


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


def tool_url(name: str) -> str:
    """A base URL through which any HTTP client reaches the tool, under the same rules as `call`."""
    return f"http://127.0.0.1:47100/tools/{name}"


async def _step_later(name: str, fn: Callable[[], Any]) -> Any:
    with _Step(name) as running:
        value = running.finish(await fn()) if running.is_new else running.value
    await running.strand.await_turn()
    return value


class _Step:
    def __init__(self, name: str) -> None:
        status, _, text = _post("/step/begin", _channel.encode(name))
        self.name = name
        self.is_new = self._is_open = status == 201
        self.value: Any = None if self.is_new else _channel.decode(text)
        self._handle = text

    def __enter__(self) -> _Step:
        import _pawl_steps as steps
        from _pawl_step_strand import StepStrand

        steps.let_threads_follow()
        self._outer = steps.current.set(self._handle if self.is_new else steps.current.get())
        self.strand = StepStrand(is_run=self.is_new)
        return self

    def finish(self, value: object) -> Any:
        """Returns the value as a replay will: a tuple has become a list."""
        if loss := _find_loss(value, f"The value of step {self.name!r}"):
            raise CallError("NOT_JSON", loss)
        encoded = _channel.encode(value)
        self.strand.finish()
        _post("/step/finish", encoded)
        self._is_open = False
        return _channel.decode(encoded.decode())

    def __exit__(self, *_: object) -> None:
        self.strand.leave()
        if self._is_open:
            _post("/step/fail", b"")
        self._outer.var.reset(self._outer)


def _post(path: str, body: bytes) -> tuple[int, dict[str, str], str]:
    from _pawl_gateway import post
    from _pawl_steps import current

    status, headers, text = post(path, current.get(), body)
    if code := headers.get("pawl-error"):
        raise CallError(code, _channel.decode(text)["error"]["message"][len(code) + 2 :])
    return status, headers, text
