"""The Pawl SDK. It is in every sandbox, and needs no dependency."""

from __future__ import annotations

import _pawl_channel as _channel
from _pawl_json import find_loss as _find_loss

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["OutputError", "output", "params"]

params: dict[str, Any] = _channel.launch["params"]
"""The run's params, checked against PARAMS and with its defaults filled in."""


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
