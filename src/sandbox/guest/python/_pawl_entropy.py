"""Random bytes that a resumed run draws again.

Each place has a stream of its own: SHAKE-256 of a key, the place and the position. The tape says which attempt's key
a draw was made with, so whatever no earlier attempt journaled is drawn with a fresh one.
"""

from __future__ import annotations

import os
import time

import _pawl_tape as tape
from _pawl_hooks import after_import, replace
from _pawl_strands import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

kernel_bytes = os.urandom
keys: dict[str, str] = {}
attempt = 0


def draw(size: int, stream: str = "") -> bytes:
    if not keys or size <= 0:
        return kernel_bytes(size)
    from _hashlib import openssl_shake_256

    place = Place()
    stream = stream or place.name
    drawn_in, position = tape.track(tape.RANDOM + stream).next(lambda: attempt)
    if place.is_agents:
        tape.flush_eagerly()
    return openssl_shake_256(f"{keys[str(drawn_in)]} {stream} {position}".encode()).digest(size)


def install() -> None:
    def urandom(size: int, /) -> bytes:
        return draw(size)

    def getrandom(size: int, flags: int = 0) -> bytes:
        return draw(size)

    replace(os, "urandom", urandom)
    if hasattr(os, "getrandom"):
        replace(os, "getrandom", getrandom)
    after_import("uuid", _patch_uuid)
    after_import("uuid_utils", _patch_uuid_utils)


def _patch_uuid(uuid: Any) -> None:
    by_time = uuid.uuid1

    # With both given, it leaves the system's library, and its clock, alone.
    def uuid1(node: int | None = None, clock_seq: int | None = None) -> Any:
        drawn = int.from_bytes(draw(8), "big")
        return by_time(drawn >> 16 | 1 << 40 if node is None else node, drawn % 2**14 if clock_seq is None else clock_seq)

    replace(uuid, "uuid1", uuid1)


def _patch_uuid_utils(module: Any) -> None:
    """It draws in native code, and LangChain takes the ids of its runs and messages from it."""
    by_time = module.uuid7

    def with_version(version: int, head: int = 0, head_bits: int = 0) -> Any:
        value = head << 128 - head_bits | int.from_bytes(draw(16), "big") >> head_bits
        return module.UUID(int=value & ~(0xF << 76 | 3 << 62) | version << 76 | 2 << 62)

    def uuid4() -> Any:
        return with_version(4)

    def uuid7(*args: Any, **kwargs: Any) -> Any:
        if any(each is not None for each in (*args, *kwargs.values())):
            return with_version(7, by_time(*args, **kwargs).int >> 80, 48)
        # The fraction of the millisecond follows the version, so that later ids sort later.
        ms, ns = divmod(time.time_ns(), 10**6)
        return with_version(7, ms << 16 | ns * 4096 // 10**6, 64)

    replace(module, "uuid4", uuid4)
    replace(module, "uuid7", uuid7)
