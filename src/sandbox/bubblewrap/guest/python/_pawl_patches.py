"""Monkeypatches, which act on what is imported after them, and only in a program that makes them."""

from __future__ import annotations

import sys
from types import FunctionType, ModuleType

from _pawl_launcher import CODE
from _pawl_learning import as_importlibs, importing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from _pawl_hooks import Function

    Patch = tuple[Any, str, Any, Any]
    """A module or a class, a name in it, and that name's first and last value."""


def members_of(holder: object) -> Any:
    """A lazy module would load itself if it were asked."""
    if issubclass(type(holder), type):
        return vars(holder)
    return object.__getattribute__(holder, "__dict__") if issubclass(type(holder), ModuleType) else {}


def _callables_of(holder: object) -> dict[str, Any]:
    return {name: value for name, value in list(members_of(holder).items()) if callable(value)}


def home_of(value: Any) -> str:
    """The module that defines a function or a class. A wrapper's `__module__` is that of what it wraps."""
    home = value.__globals__.get("__name__") if type(value) is FunctionType else members_of(value).get("__module__")
    return home if type(home) is str else ""


def holds(module: object, values: set[int]) -> bool:
    """Whether it has imported one of the objects with these ids, or derived a class from one."""
    members: list[Any] = list(members_of(module).values())
    bases = [base for each in members if issubclass(type(each), type) for base in each.__bases__]
    return not values.isdisjoint(map(id, members + bases))


class PackagePatches:
    """Finds the functions and classes that one package replaces in another, while a template loads them."""

    def __init__(self) -> None:
        self._first: dict[int, tuple[str, Any, dict[str, Any]]] = {}
        self._load = load = importing._find_and_load
        for name, module in list(sys.modules.items()):
            self._note(name, module)

        def find_and_load(name: str, import_: Function) -> Any:
            is_new = name not in sys.modules
            module = load(name, import_)
            if is_new:
                self._note(name, module)
            return module

        importing._find_and_load = as_importlibs(find_and_load)

    def finish(self) -> list[Patch]:
        importing._find_and_load = self._load
        first, self._first = self._first, {}
        return [
            (holder, name, old, new)
            for package, holder, members in first.values()
            for name, old in members.items()
            if (new := members_of(holder).get(name)) is not old and home_of(new).partition(".")[0] not in ("", package)
        ]

    def _note(self, name: str, module: object) -> None:
        classes = [each for each in _callables_of(module).values() if issubclass(type(each), type) and home_of(each) == name]
        for holder in module, *classes:
            self._first.setdefault(id(holder), (name.partition(".")[0], holder, _callables_of(holder)))


class AgentPatches:
    """Finds what a run has replaced. To look at every module would be slow, so it looks at those that its code names."""

    def __init__(self, modules: Iterable[object]) -> None:
        self._expected = {id(module): (module, _callables_of(module)) for module in modules}
        self._own = ["__main__"]
        self.imported: list[str] = []
        """What the run has loaded by itself since the last look."""

    def expect(self, holder: object, name: str, value: object) -> None:
        if id(holder) in self._expected:
            self._expected[id(holder)][1][name] = value

    def find_replaced(self) -> dict[tuple[Any, str], Any]:
        """For each module and name, the former value."""
        replaced: dict[tuple[Any, str], Any] = {}
        for module, expected in filter(None, map(self._expected.get, set(self._named()))):
            members = members_of(module)
            replaced.update(((module, name), old) for name, old in expected.items() if members.get(name) is not old)
        return replaced

    def _named(self) -> Iterator[int]:
        names, self.imported = self.imported, []
        self._own += (name for name in names if str(members_of(sys.modules.get(name)).get("__file__")).startswith(CODE))
        scopes = [members_of(sys.modules.get(name)) for name in self._own]
        frame: Any = sys._getframe()  # pyright: ignore[reportPrivateUsage]
        while frame := frame.f_back:
            if frame.f_code.co_filename.startswith(CODE):
                scopes.append(frame.f_locals)
        for module in {each for scope in scopes for each in list(scope.values()) if type(each) is ModuleType}:
            yield id(module)
            # `import urllib.request` names only `urllib`.
            if "__path__" in (members := members_of(module)):
                yield from (id(each) for each in list(members.values()) if type(each) is ModuleType)
