"""Runs an agent in a test, with given params and answers, and no server. `pawl init` installs it as `pawl.testing`."""

from __future__ import annotations

import atexit
import base64
import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from _pawl_errors import CallError

__all__ = ["AgentFailed", "Call", "Result", "run_agent"]


class Call(NamedTuple):
    uses: str
    """Such as `tool.shop.order`, `GET https://shop.example/orders`, `model`, `sleep`, `wait`, `ask` or `start`."""
    args: Any


@dataclass
class Result:
    output: Any
    log: str
    calls: list[Call]
    state: dict[str, Any]
    session_state: dict[str, Any]
    emitted: list[Any]
    attachments: dict[str, bytes]


class AgentFailed(AssertionError):
    """The run failed, its params were refused, or it made a call that the test gives no answer to."""

    def __init__(self, code: str, message: str, result: Result) -> None:
        super().__init__(f"{code}: {message}\n{result.log}".rstrip())
        self.code = code
        self.result = result
        """What it had done by then."""


_lock = threading.Lock()
_host: subprocess.Popen[str] | None = None


def run_agent(
    folder: str | os.PathLike[str] = ".",
    *,
    params: Mapping[str, Any] | None = None,
    tools: Mapping[str, Any] | None = None,
    http: Mapping[str, Any] | None = None,
    models: Sequence[Any] | Callable[[Any], Any] | None = None,
    state: Mapping[str, Any] | None = None,
    session: str | None = None,
    session_state: Mapping[str, Any] | None = None,
    signals: Mapping[str, Sequence[Any]] | None = None,
    answers: Sequence[Any] | None = None,
    children: Mapping[str, Any] | None = None,
    env: Mapping[str, str] | None = None,
    model: str | None = None,
    entrypoint: str | None = None,
    timeout: float | None = None,
) -> Result:
    """Runs the agent in a process of this interpreter. Raises `AgentFailed` unless it succeeds.

    An answer is a JSON value, a `CallError` for the agent to get, or a function of the call's arguments that gives either.
    """
    __tracebackhide__ = True  # pyright: ignore[reportUnusedVariable]
    given = {
        **{"params": params, "tools": tools, "http": http, "models": models, "signals": signals, "answers": answers},
        **{"state": state, "session": session, "sessionState": session_state, "children": children},
        **{"env": env, "model": model, "entrypoint": entrypoint, "timeout": timeout},
    }
    script = {name: value for name, value in given.items() if value is not None}
    with _lock:
        ended = _converse({"folder": os.path.abspath(folder), "from": os.getcwd(), "python": sys.executable, "script": script})
    found = ended["result"]
    result = Result(
        output=found["output"],
        log=found["log"],
        calls=[Call(**call) for call in found["calls"]],
        state=found["state"],
        session_state=found["sessionState"],
        emitted=found["emitted"],
        attachments={name: base64.b64decode(content) for name, content in found["attachments"].items()},
    )
    if error := ended.get("error"):
        raise AgentFailed(error["code"], error["message"], result)
    return result


def _converse(request: dict[str, Any]) -> Any:
    __tracebackhide__ = True  # pyright: ignore[reportUnusedVariable]
    functions: list[Callable[[Any], object]] = []

    def spell(value: object) -> object:
        if isinstance(value, CallError):
            return {"$error": {"code": value.code, "message": value.args[1], "status": value.status, "body": value.body}}
        if isinstance(value, os.PathLike):
            return os.path.abspath(value)  # pyright: ignore[reportUnknownArgumentType, reportUnknownVariableType]
        if not callable(value):
            raise TypeError(f"An answer has to be JSON, and a {type(value).__name__} is not.")
        functions.append(value)
        return {"$function": len(functions) - 1}

    host = _start_host()
    assert host.stdin and host.stdout
    try:
        message = request
        while True:
            print(json.dumps(message, default=spell, allow_nan=False), file=host.stdin, flush=True)
            if not (line := host.stdout.readline()):
                raise RuntimeError("`pawl test-host` has ended. Run `pawl init` again if Pawl was upgraded.")
            if "result" in (heard := json.loads(line)):
                return heard
            try:
                message = {"answer": functions[int(heard["function"])](heard["args"])}
            except CallError as error:
                message = {"answer": error}
    except BaseException:
        _stop_host()
        raise


def _start_host() -> subprocess.Popen[str]:
    """One serves all the tests of this process."""
    global _host
    if not _host:
        if not (command := shutil.which("pawl")):
            raise RuntimeError("run_agent needs the `pawl` command on the PATH.")
        _host = subprocess.Popen([command, "test-host"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
    return _host


@atexit.register
def _stop_host() -> None:
    global _host
    host, _host = _host, None
    if host:
        # At the end of its input it kills the agent, if one is running.
        host.communicate()
