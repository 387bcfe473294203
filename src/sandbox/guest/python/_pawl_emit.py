"""The SDK's `emit`."""

from __future__ import annotations

from _pawl_request import call_member


def emit(value: object) -> None:
    """Appends a JSON value to the run's stream, which is apart from its log. A resumed run does not emit it again."""
    call_member("emit", value=value)
