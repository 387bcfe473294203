"""What the server sends down the channel ahead of everything else: a template's modules, and a sandbox's code."""

from __future__ import annotations

import os

import _pawl_channel as channel
from _pawl_folder import BY_HASH, CHECKED, COPY, FLAGS_AT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

CHUNK_BYTES = 1 << 16


def receive_value() -> Any:
    """JSON, after four bytes that give its length."""
    return channel.decode(b"".join(_chunks(int.from_bytes(b"".join(_chunks(4)), "big"))).decode())


def receive_code() -> None:
    """A list of folders and files, and then the bytes of each file."""
    os.umask(0o022)
    for path, mode, size in receive_value():
        if size is None:
            os.mkdir(f"{COPY}/{path}")
            continue
        target = os.open(f"{COPY}/{path}", os.O_RDWR | os.O_CREAT, mode)
        for chunk in _chunks(size):
            os.write(target, chunk)
        # An agent that rewrites a module of its own has to get the new one.
        if path.endswith(".pyc") and "/__pycache__/" in f"/{path}" and os.pread(target, 1, FLAGS_AT) == BY_HASH:
            os.pwrite(target, CHECKED, FLAGS_AT)
        os.close(target)


def _chunks(size: int) -> Iterator[bytes]:
    while size:
        yield (chunk := os.read(channel.DESCRIPTOR, min(size, CHUNK_BYTES)) or os._exit(0))
        size -= len(chunk)
