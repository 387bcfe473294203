"""The SDK's `state` and `session`."""

from __future__ import annotations

import _pawl_channel as channel
from _pawl_errors import CallError
from _pawl_json import find_loss
from _pawl_request import call_member

TYPE_CHECKING = False
if TYPE_CHECKING:
    import builtins
    from collections.abc import Callable
    from typing import Any


class State:
    """JSON values by key, which outlive the run. A resumed run reads what it read before, and writes nothing twice."""

    __module__ = "pawl"

    def __init__(self, name: str) -> None:
        self._name = name

    def get(self, key: str, default: Any = None) -> Any:
        """The key's value, or `default` if it is not set."""
        text = call_member(f"{self._name}.get", key=key)["json"]
        return default if text is None else channel.decode(text)

    def set(self, key: str, value: object) -> None:
        call_member(f"{self._name}.set", key=key, json=self._text_of(key, value))

    def delete(self, key: str) -> None:
        """A key that is not set is no error."""
        call_member(f"{self._name}.delete", key=key)

    def list(self, prefix: str = "") -> builtins.list[str]:
        """The keys that begin with `prefix`, in order."""
        keys: builtins.list[str] = []
        after: str | None = ""
        while after is not None:
            page = call_member(f"{self._name}.list", prefix=prefix, after=after)
            keys += page["keys"]
            after = page["next"]
        return keys

    def update(self, key: str, fn: Callable[[Any], object], default: object = None) -> Any:
        """Sets the key to `fn(value)` atomically, and returns the new value.

        If another run writes the key meanwhile, `fn` is called again with that value, so it should only compute.
        """
        # Each try gets a copy of its own, since `fn` may change what it is given.
        initial = self._text_of(key, default)
        found = call_member(f"{self._name}.get", key=key)
        while True:
            text = self._text_of(key, fn(channel.decode(found["json"] or initial)))
            found = call_member(f"{self._name}.swap", key=key, tag=found["tag"], json=text)
            if found is None:
                return channel.decode(text)

    def _text_of(self, key: str, value: object) -> str:
        if loss := find_loss(value, f"{self._name}[{key!r}]"):
            raise CallError("NOT_JSON", loss)
        return channel.encode(value).decode()


state = State("state")
"""It belongs to the agent in its environment, and all of its versions share it."""

session = State("session")
"""It belongs to the run's session. A run that has none gets `CallError` with NO_SESSION."""
