"""The errors that the SDK raises."""

from __future__ import annotations

from _pawl_channel import RunEnding


class CallError(RunEnding):
    """A call that the gateway refused, that failed, or whose tool did not answer with a 2xx status."""

    __module__ = "pawl"

    def __init__(self, code: str, message: str, status: int | None = None, body: str | None = None) -> None:
        super().__init__(code, message, status, body)
        self.code = code
        """Such as NOT_GRANTED or APPROVAL_REJECTED. TOOL_ERROR comes with the tool's status and body."""
        self.status = status
        self.body = body
        if code in ("APPROVAL_REJECTED", "OUTCOME_UNKNOWN"):
            self.run_code = code

    def __str__(self) -> str:
        return f"{self.code}: {self.args[1]}"


class OutputError(RunEnding, ValueError):
    """The value cannot be the run's result as it is."""

    __module__ = "pawl"
    run_code = "OUTPUT_INVALID"
