"""The SDK's `start`."""

from __future__ import annotations

from _pawl_request import call_member
from _pawl_waiting import wait_at, wait_at_async

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Each holds a connection. The others are asked for as these are answered.
MAX_RESULTS_AT_ONCE = 250


class Child:
    """A run that this one has started. `Child(id)` makes one again from an id that a step has returned."""

    __module__ = "pawl"

    def __init__(self, id: str) -> None:
        self.id = id

    def __repr__(self) -> str:
        return f"Child({self.id!r})"

    def result(self) -> Any:
        """Waits for its end. Returns its output, or raises its error as `CallError`."""
        return wait_at("result", id=self.id)

    async def result_async(self) -> Any:
        """`result`, for asyncio."""
        import asyncio

        async with vars(asyncio.get_running_loop()).setdefault("pawl_results", asyncio.Semaphore(MAX_RESULTS_AT_ONCE)):
            return await wait_at_async("result", id=self.id)


def start(agent: str, params: dict[str, Any] | None = None) -> Child:
    """Starts a run of one of the Agent's `agents`, and returns at once. A resumed run does not start it again."""
    return Child(call_member("start", agent=agent, params=params))
