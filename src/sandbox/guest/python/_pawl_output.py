"""The SDK's `output`."""

from __future__ import annotations

import _pawl_channel as channel
from _pawl_errors import OutputError
from _pawl_json import find_loss


def output(value: object) -> None:
    """Sets the run's JSON result. The last call wins."""
    channel.refuse_outside_run("pawl.output")
    if loss := find_loss(value, "output"):
        raise OutputError(loss)
    encoded = channel.encode(value)
    limit: int = channel.launch["maxOutputBytes"]
    if len(encoded) > limit:
        raise OutputError(f"The output has {len(encoded)} bytes, over the limit of {limit / 2**20:g} MiB.")
    channel.send(b'{"type":"output","value":%b}' % encoded)
