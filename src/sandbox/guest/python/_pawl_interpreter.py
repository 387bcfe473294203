"""Makes an interpreter in a sandbox behave as one on an ordinary machine does."""

from __future__ import annotations

import os
import sys

import _pawl_layout as layout
import _pawl_trust as trust
from _pawl_hooks import after_import, replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CODE, LAYER = layout.CODE, layout.LAYER
EXECUTABLE = f"{layout.KIT}/bin/python"


def adapt() -> None:
    # A package's commands name it in their first line, and have to start on any worker.
    if os.path.exists(EXECUTABLE):
        sys.executable = EXECUTABLE
    trust.install()
    after_import("socket", _resolve_on_loopback)
    after_import("subprocess", _let_children_load_site)


def _resolve_on_loopback(socket: Any) -> None:
    """With `AI_ADDRCONFIG`, which aiohttp passes, a machine that has only a loopback is given no IPv4 address."""
    resolve = socket.getaddrinfo

    def getaddrinfo(host: Any, port: Any, family: int = 0, type: int = 0, proto: int = 0, flags: int = 0) -> Any:
        return resolve(host, port, family, type, proto, flags & ~socket.AI_ADDRCONFIG)

    replace(socket, "getaddrinfo", getaddrinfo)


def _let_children_load_site(subprocess: Any) -> None:
    """`multiprocessing` would pass on the `-S` with which a launcher saves time."""
    flags = subprocess._args_from_interpreter_flags
    subprocess._args_from_interpreter_flags = lambda: [flag for flag in flags() if flag != "-S"]
