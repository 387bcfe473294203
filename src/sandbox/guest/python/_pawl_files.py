"""The SDK's `attach`, and the files among a run's params. Both are streamed."""

from __future__ import annotations

import os
import stat

import _pawl_channel as channel
import _pawl_gateway as gateway
from _pawl_errors import CallError
from _pawl_request import post

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import BinaryIO, TypedDict

    class Attachment(TypedDict):
        id: str
        name: str
        bytes: int


CHUNK_BYTES = 1 << 18


def attach(path: str | os.PathLike[str], name: str | None = None) -> Attachment:
    """Keeps a file as a result of the run, under its own name unless it is given one. Returns `id`, `name` and `bytes`."""
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise CallError("ARGUMENTS_INVALID", f"attach: {os.fspath(path)} is not a regular file.")
    args = channel.encode({"name": os.path.basename(path) if name is None else name})
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        return channel.decode(post(f"/files/{args.hex()}", (size, _chunks_of(file, size)))[2])


def fetch(files: dict[str, str]) -> None:
    """Puts each file, by its id, at its path."""
    for file_id, path in files.items():
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            gateway.download(f"/files/{file_id}", file.write)


def _chunks_of(file: BinaryIO, size: int) -> Iterator[bytes]:
    while size > 0:
        if not (chunk := file.read(min(size, CHUNK_BYTES))):
            raise CallError("ARGUMENTS_INVALID", f"attach: {file.name} shrank while it was read.")
        size -= len(chunk)
        yield chunk
