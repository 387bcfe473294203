"""The SDK's `run`."""

from __future__ import annotations

import _pawl_channel as channel


class Run:
    """What a run knows of itself. It is the same in every attempt."""

    __module__ = "pawl"

    id: str
    agent: str
    version: int | None
    """The version's number. None on the single-file path."""
    environment: str
    session: str | None

    def __repr__(self) -> str:
        return f"Run({vars(self)})"


run: Run = Run() if channel.launch else channel.absent("run")
vars(run).update(channel.launch.get("run", {}))
