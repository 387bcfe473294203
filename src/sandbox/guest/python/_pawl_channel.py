"""The guest's end of its channel to the server: one JSON message a line, on file descriptor 3."""

from __future__ import annotations

import _json
import _thread
import os

from _pawl_layout import LAUNCH_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DESCRIPTOR = 3
SIGSTOP = 19

_writing = _thread.allocate_lock()
launch: dict[str, Any] = {}

# The accelerator is used bare, since `json` takes as long to import as Python does to start.
_accelerator: Any = _json


class _Syntax:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


class RunEnding(Exception):
    """An error that gives the run its own failure code when nothing catches it."""

    run_code = "AGENT_ERROR"


def refuse_outside_run(used: str) -> None:
    if not launch:
        raise RuntimeError(
            f"{used} works only in a run. Start the agent with `pawl run --local`, or in a test with pawl.testing.run_agent."
        )


class Absent:
    """Stands for `params` or `run` outside a run, so that a module can be imported that only names them."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _refuse(self, *_: object) -> None:
        refuse_outside_run(f"pawl.{self._name}")

    def __getattr__(self, name: str) -> None:
        # Tools such as pytest and doctest look every value of a module over.
        if name.startswith("_"):
            raise AttributeError(name)
        self._refuse()

    __getitem__ = __iter__ = __contains__ = __len__ = _refuse


def absent(name: str) -> Any:
    return Absent(name)


def await_launch() -> dict[str, Any]:
    line = bytearray()
    while not line.endswith(b"\n"):
        line += os.read(DESCRIPTOR, 65536) or os._exit(0)
    return accept_launch(decode(line.decode()))


def accept_launch(given: dict[str, Any]) -> dict[str, Any]:
    os.set_inheritable(DESCRIPTOR, False)
    launch.update(given)
    _keep_for_children()
    return launch


def _keep_for_children() -> None:
    descriptor = os.open(LAUNCH_FILE, os.O_WRONLY | os.O_CREAT, 0o400)
    os.write(descriptor, encode({**launch, "tape": None}))
    os.close(descriptor)


def decode(text: str) -> Any:
    """Only for JSON that the server wrote."""
    return _accelerator.make_scanner(_Syntax)(text, 0)[0]


def encode(message: object) -> bytes:
    encoder = _accelerator.make_encoder({}, _refuse, _accelerator.encode_basestring, None, ":", ",", False, False, True)
    # Only half of a surrogate pair cannot be UTF-8, and its backslash form is its JSON escape.
    return "".join(encoder(message, 0)).encode("utf-8", "backslashreplace")


def _refuse(value: object) -> None:
    raise TypeError(f"JSON cannot hold a {type(value).__name__}.")


def send(line: bytes) -> None:
    if _is_child:
        raise RuntimeError("Only the agent's first process can set its output. Pass the value back to that one.")
    rest = memoryview(line + b"\n")
    with _writing:
        while rest:
            rest = rest[os.write(DESCRIPTOR, rest) :]


def is_sending() -> bool:
    return _writing.locked()


def say_goodbye() -> None:
    """Ends the run well, and lies still until the server kills it."""
    send(b'{"type":"exit"}')
    os.closerange(1, DESCRIPTOR + 1)
    os.kill(os.getpid(), SIGSTOP)


def send_failure(code: str, message: str) -> None:
    send(encode({"type": "failure", "code": code, "message": message}))


if _is_child := os.path.exists(LAUNCH_FILE):
    with open(LAUNCH_FILE, encoding="utf-8") as _file:
        launch.update(decode(_file.read()))
