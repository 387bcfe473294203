"""The SDK's members that wait. While all of a run is waiting it is suspended, and it then starts again from the top."""

from __future__ import annotations

from _pawl_errors import CallError
from _pawl_request import call_member
from _pawl_waiting import wait_at, wait_at_async

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from datetime import datetime, timedelta
    from typing import Any

    Duration = float | timedelta
    Fields = Sequence[dict[str, Any]]

FREE_TEXT = [{"name": "answer", "type": "string", "label": "Answer", "required": True}]


def sleep(seconds: Duration) -> None:
    """Sleeps for seconds or for months. The time is not charged to the run."""
    wait_at("sleep", seconds=_seconds(seconds))


async def sleep_async(seconds: Duration) -> None:
    """`sleep`, for asyncio."""
    await wait_at_async("sleep", seconds=_seconds(seconds))


def sleep_until(time: datetime | float) -> None:
    """Sleeps until a `datetime`, which is in UTC if it has no zone, or until a Unix time in seconds."""
    wait_at("sleep_until", time=_unix_time(time))


async def sleep_until_async(time: datetime | float) -> None:
    """`sleep_until`, for asyncio."""
    await wait_at_async("sleep_until", time=_unix_time(time))


def wait(name: str, timeout: Duration | None = None) -> Any:
    """Returns the payload of the run's next signal of this name. A timeout raises `CallError` with WAIT_TIMEOUT."""
    return wait_at("wait", name=name, timeout=_seconds(timeout))


async def wait_async(name: str, timeout: Duration | None = None) -> Any:
    """`wait`, for asyncio. One that is cancelled leaves its signal to the next."""
    return await wait_at_async("wait", name=name, timeout=_seconds(timeout))


def callback_url(name: str) -> str:
    """An unguessable URL. A POST to it is a signal of this name to this run, with the body as its payload."""
    return call_member("callback_url", name=name)


def ask(question: str, fields: Fields | None = None, timeout: Duration | None = None) -> Any:
    """Returns a person's answer: a dict for `fields`, which are written like PARAMS, and otherwise text.

    Raises `CallError` with APPROVAL_REJECTED if they decline, and with WAIT_TIMEOUT if nobody answers in time.
    """
    answer = wait_at("ask", **_question(question, fields, timeout))
    return answer["answer"] if fields is None else answer


async def ask_async(question: str, fields: Fields | None = None, timeout: Duration | None = None) -> Any:
    """`ask`, for asyncio. One that is cancelled withdraws its question."""
    answer = await wait_at_async("ask", **_question(question, fields, timeout))
    return answer["answer"] if fields is None else answer


def _question(question: str, fields: Fields | None, timeout: Duration | None) -> dict[str, object]:
    return {"question": question, "fields": FREE_TEXT if fields is None else fields, "timeout": _seconds(timeout)}


def _seconds(duration: Any) -> object:
    return duration.total_seconds() if hasattr(duration, "total_seconds") else duration


def _unix_time(time: Any) -> object:
    if hasattr(time, "timestamp"):
        return time.timestamp()
    if isinstance(time, (int, float)):
        return time
    raise CallError("ARGUMENTS_INVALID", "sleep_until takes a datetime, or a Unix time in seconds.")
