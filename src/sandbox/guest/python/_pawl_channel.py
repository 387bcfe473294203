"""The guest's end of its channel to the server: one JSON message a line, on file descriptor 3."""

from __future__ import annotations

import _thread
import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DESCRIPTOR = 3

_reader = open(DESCRIPTOR, "rb", closefd=False)
_writing = _thread.allocate_lock()
launch: dict[str, Any] = {}


class RunEnding(Exception):
    """An error that gives the run its own failure code when nothing catches it."""

    run_code = "AGENT_ERROR"


def await_launch() -> dict[str, Any]:
    os.set_inheritable(DESCRIPTOR, False)
    line = _reader.readline()
    if not line:
        os._exit(0)
    launch.update(json.loads(line))
    return launch


def encode(message: object) -> bytes:
    text = json.dumps(message, ensure_ascii=False, separators=(",", ":"))
    # Only half of a surrogate pair cannot be UTF-8, and its backslash form is its JSON escape.
    return text.encode("utf-8", "backslashreplace")


def send(line: bytes) -> None:
    with _writing, open(DESCRIPTOR, "wb", closefd=False) as stream:
        stream.write(line + b"\n")


def send_failure(code: str, message: str) -> None:
    send(encode({"type": "failure", "code": code, "message": message}))
