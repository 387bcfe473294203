"""How the SDK's members ask the gateway. A refusal is raised as `CallError`."""

from __future__ import annotations

import _pawl_channel as channel
import _pawl_gateway as gateway
from _pawl_errors import CallError
from _pawl_json import find_loss
from _pawl_steps import current

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def post(path: str, body: gateway.Body) -> tuple[int, dict[str, str], str]:
    return unless_refused(gateway.post(path, current.get(), body))


def unless_refused(reply: tuple[int, dict[str, str], str]) -> tuple[int, dict[str, str], str]:
    _, headers, text = reply
    if code := headers.get("pawl-error"):
        raise CallError(code, channel.decode(text)["error"]["message"][len(code) + 2 :])
    return reply


def call_member(member: str, /, **args: object) -> Any:
    """A journaled call that Pawl itself answers."""
    return channel.decode(post(f"/sdk/{member}", encode_arguments(member, args))[2])


def encode_arguments(member: str, args: dict[str, object]) -> bytes:
    for name, value in args.items():
        if loss := find_loss(value, f"{member}: {name}"):
            raise CallError("NOT_JSON", loss)
    return channel.encode(args)
