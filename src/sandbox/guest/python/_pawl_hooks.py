"""Puts Pawl's functions in place of the standard library's, without importing what the agent does not."""

from __future__ import annotations

import sys

from _pawl_layout import as_in_sandbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Function = Callable[..., Any]

CODE = "/agent/"

_patches: dict[str, list[Callable[[Any], object]]] = {}


class _Builtin(staticmethod):  # pyright: ignore[reportMissingTypeArgument]
    """As a built-in function does, it stays unbound as a class attribute, and is pickled by its name."""

    def __reduce__(self) -> str:
        return self.__name__


def replace(module: Any, name: str, function: Function) -> None:
    function.__module__, function.__name__, function.__qualname__ = module.__name__, name, name
    original = getattr(module, name)
    # By this `inspect` finds the signature.
    function.__doc__, function.__dict__["__wrapped__"] = original.__doc__, original
    setattr(module, name, _Builtin(function))


def after_import(name: str, patch: Callable[[Any], object]) -> None:
    if not _patches:
        sys.meta_path.insert(0, _Finder())
    _patches.setdefault(name, []).append(patch)
    if module := sys.modules.get(name):
        patch(module)


def caller_is_agent(*passing: str) -> bool:
    """Whether the agent's own code called the caller, directly or only through files whose paths have these parts."""
    frame = sys._getframe(1).f_back  # pyright: ignore[reportPrivateUsage]
    while frame and not (file := as_in_sandbox(frame.f_code.co_filename)).startswith(CODE):
        if not any(part in file for part in passing):
            return False
        frame = frame.f_back
    return frame is not None


class _Finder:
    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name not in _patches:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec: Any = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        # An agent may have a `random.py` of its own.
        if not spec or not spec.has_location or as_in_sandbox(spec.origin).startswith(CODE):
            return spec
        execute = spec.loader.exec_module

        def execute_and_patch(module: Any) -> None:
            del spec.loader.exec_module
            execute(module)
            for patch in _patches[name]:
                patch(module)

        spec.loader.exec_module = execute_and_patch
        return spec
