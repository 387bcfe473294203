"""Starts an agent as its author would: as a script, as a module of a package, or by a command of its project."""

from __future__ import annotations

import os
import sys
from _frozen_importlib_external import SourceFileLoader

from _pawl_layout import BUILD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

# The build writes it, unless the agent is a plain script at the top of its files.
PLAN = f"{BUILD}/__project__/start.json"


def read_plan() -> dict[str, Any] | None:
    if not os.path.exists(PLAN):
        return None
    import json

    with open(PLAN, "rb") as file:
        return json.load(file)


def run(script: ModuleType, path: str) -> None:
    if plan := read_plan():
        extend_search_path(plan["first"], plan["last"])
        if plan["function"]:
            sys.exit(call(plan["module"], plan["function"]))
        if plan["module"]:
            enter_package(script, plan["module"], path)
    SourceFileLoader("__main__", path).exec_module(script)


def extend_search_path(first: list[str], last: list[str]) -> None:
    sys.path[:] = [*first, *sys.path, *last]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*first, os.environ.get("PYTHONPATH"), *last]))


def call(module: str, function: str) -> Any:
    __import__(module)
    target: Any = sys.modules[module]
    for name in function.split("."):
        target = getattr(target, name)
    return target()


def enter_package(script: ModuleType, module: str, path: str) -> None:
    """As `python -m` does."""
    from importlib.util import spec_from_file_location

    script.__spec__ = spec_from_file_location(module, path)
    script.__package__ = module if path.endswith("/__init__.py") else module.rpartition(".")[0]
    if script.__package__ != module:
        __import__(script.__package__)
