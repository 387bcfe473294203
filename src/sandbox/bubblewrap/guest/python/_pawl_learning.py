"""Tells the server which modules a run loads by itself, so that the next template can load them ahead."""

from __future__ import annotations

import _frozen_importlib
import atexit
import os
import sys

import _pawl_channel as channel
import _pawl_tape as tape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from _pawl_hooks import Function

FIRST_PROCESS = 2

importing: Any = _frozen_importlib

looks_for_models = False
"""That touches every model's page, so it is left to runs that have loaded something, and to a few others."""

_loaded: list[str] = []
_reasons: dict[str, str] = {}


def as_importlibs(function: Function) -> Function:
    """Tracebacks and warnings pass over such a function, as they do over the rest of an import's machinery."""
    function.__code__ = function.__code__.replace(co_filename="<frozen importlib._bootstrap>")
    return function


def install(provide: Callable[[str], str | None] = lambda name: None) -> None:
    """`provide` may put a module into `sys.modules`, or else say why the run has to load it."""
    load = importing._find_and_load

    def find_and_load(name: str, import_: Function) -> Any:
        global looks_for_models
        reason = provide(name)
        if name in sys.modules or name.startswith(("pawl", "_pawl_")):
            return load(name, import_)
        # An importer comes before what it imports, which is the order in which a template has to ask for them.
        place = len(_loaded)
        module = load(name, import_)
        _loaded.insert(place, name)
        looks_for_models = True
        if reason:
            _reasons[name] = reason
        return module

    importing._find_and_load = as_importlibs(find_and_load)
    # A run that is suspended never gets to its end.
    tape.before_flush.append(_report)
    atexit.register(_report_at_end)


def _report_at_end() -> None:
    if looks_for_models and "pydantic.main" in sys.modules:
        from _pawl_models import find_built

        _loaded.extend(find_built())
    _report()


def _report() -> None:
    global _loaded, _reasons
    if _loaded and os.getpid() == FIRST_PROCESS and not channel.is_sending():
        loaded, reasons, _loaded, _reasons = _loaded, _reasons, [], {}
        channel.send(channel.encode({"type": "modules", "loaded": loaded, "reasons": reasons}))
