"""The SDK's two ways to a tool."""

from __future__ import annotations

import _pawl_channel as channel
from _pawl_errors import CallError
from _pawl_json import find_loss
from _pawl_request import post

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def call(uses: str, args: dict[str, Any] | None = None) -> Any:
    """Calls `tool.<name>.<operation>`, and returns its JSON or else its text. Raises `CallError`.

    If the call needs approval, the run is suspended here. It starts again from the top once that is decided.
    """
    given: object = {} if args is None else args
    if loss := find_loss(given, "arguments"):
        raise CallError("ARGUMENTS_INVALID", loss)
    _, headers, text = post("/call", channel.encode({"uses": uses, "args": given}))
    if (status := int(headers["pawl-status"])) >= 300:
        raise CallError("TOOL_ERROR", f"{uses} answered {status}: {text[:300]}", status, text)
    return channel.decode(text.lstrip()) if headers["content-type"] == "application/json" else text


def tool_url(name: str) -> str:
    """A base URL through which any HTTP client reaches the tool, under the same rules as `call`."""
    channel.refuse_outside_run("pawl.tool_url")
    return f"http://127.0.0.1:47100/tools/{name}"
