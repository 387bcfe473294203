"""The modules that a template has loaded, kept out of `sys.modules` until a run imports them.

So a run sees only what it would have loaded itself. If it has changed something that a module went by as it loaded,
it loads that module anew, and those that import it too. A set of modules is a number, with a bit for each.
"""

from __future__ import annotations

import _thread
import os
import sys

from _pawl_generators import draw_seed
from _pawl_launcher import CODE
from _pawl_natives import load_from_copy
from _pawl_patches import AgentPatches, holds, home_of, members_of
from _pawl_uses import functions_among, uses_as_it_loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from types import CodeType
    from typing import Any

    from _pawl_loads import Facts
    from _pawl_patches import Patch
    from _pawl_strands import Place
    from _pawl_trial import Findings

ANY_VARIABLE = "*"
# The launcher sets it, for the run's subprocesses.
SEARCH_PATH = b"PYTHONPATH"
# They replace parts of the standard library, and what is imported afterwards builds on the replacements.
PATCHERS = ("gevent.monkey", "eventlet.patcher")

_environ: Any = os.environ


class Shelf:
    def __init__(self, facts: dict[str, Facts], findings: Findings, unseeded: list[tuple[Any, Place]], patches: list[Patch]) -> None:
        """Takes the modules that `facts` describes out of `sys.modules`."""
        self.refusals = findings["refusals"]
        self.names = [name for name in facts if name in sys.modules]
        self.count = len(self.names)
        self.modules = [sys.modules.pop(name) for name in self.names]
        # Imports that failed have a place too, since an agent's own file may provide one.
        self.places = {name: place for place, name in enumerate(dict.fromkeys([*self.names, *facts]))}
        self.hidden = (1 << self.count) - 1
        self.replaced = 0
        self.closures = self._close({self.places[name]: self._set(each["needs"]) for name, each in facts.items()})
        self.tops: dict[str, int] = {}
        self.variables: dict[str, int] = {}
        self.paths: dict[str, int] = {}
        self.natives: dict[str, int] = {}
        self.writes: dict[int, dict[str, str | None]] = {}
        self.draws: dict[int, list[CodeType]] = {}
        for name, each in facts.items():
            self._index(name, each)
        copies = findings["copies"]
        self.copies = [(self.places[module], name, self.places[first], member) for (module, name), (first, member) in copies]
        # A module may be here under several names, of which its own is the first.
        files = {getattr(module, "__dict__", {}).get("__file__"): place for place, module in reversed([*enumerate(self.modules)])}
        # Each is seeded from the stream that it would have had in a cold start.
        self.generators = [(files[made.module], generator, made.name) for generator, made in unseeded]
        self.drawers = self._set(self.names[place] for place in [*self.draws, *(each[0] for each in self.generators)])
        self.after_draws = self._set(name for name in self.names if self.closures[self.places[name]] & self.drawers)
        self.bindings = self._unbind()
        self.unbound = self._set(self.names[place] for place in self.bindings)
        self.patches = [(makers, patch) for patch in patches if (makers := self._undo(patch))]
        self.agent_patches = AgentPatches([*sys.modules.values(), *self.modules])
        self.agent_replaced: set[tuple[Any, str]] = set()
        self.examined = self.outdated = 0
        self.expected = dict(_environ._data)
        self.own_path = set(sys.path) - {CODE}
        self.shadowed: tuple[list[str], int] = [], 0
        self.lock = _thread.RLock()
        self.on_import: Callable[[int], None] = lambda were_hidden: None

    def provide(self, name: str) -> str | None:
        """Puts a module into `sys.modules`, with all that it imported. Otherwise it may say why not."""
        if (place := self.places.get(name)) is None or place >= self.count or name in sys.modules:
            self.agent_patches.imported.append(name)
            return self.refusals.get(name)
        were_hidden = self.hidden
        reason = self._provide(name, place)
        self.on_import(were_hidden)
        return reason

    def _provide(self, name: str, place: int) -> str | None:
        with self.lock:
            if not self.hidden >> place & 1:
                return None
            closure = self.closures[place]
            spoiled, reason = self._find_spoiled(closure, 1 << place)
            if not spoiled:
                return self._put(closure & self.hidden)
            file = members_of(self.modules[place]).get("__file__")
            if name not in self.natives or self._overridden(1 << place) or load_from_copy(file):
                self.hidden &= ~(1 << place)
                self.replaced |= 1 << place
                return reason
        # This native code cannot be loaded twice.
        if parent := name.rpartition(".")[0]:
            __import__(parent)
        with self.lock:
            self._put(self.natives[name] & self.hidden)
            if parent:
                setattr(sys.modules[parent], name.rpartition(".")[2], self.modules[place])

    def hides(self, name: str, hidden: int | None = None) -> bool:
        """Whether the run has yet to import this module, or else anything of the package by that name."""
        modules = self._set([name]) or self.tops.get(name.partition(".")[0], 0)
        hidden = self.hidden if hidden is None else hidden
        return bool(modules & hidden) and not modules & ~hidden & (1 << self.count) - 1

    def _find_spoiled(self, closure: int, own: int) -> tuple[bool, str | None]:
        """Whether any of these would load otherwise now, and why, if it is the module's own doing."""
        waiting = closure & (self.hidden | -1 << self.count)
        causes = {f"reads {name}, which the run has changed by then": modules for name, modules in self._changed()}
        for path, modules in self.paths.items():
            if modules & waiting and os.path.lexists(path):
                causes[f"looks for {path}, which the run has"] = modules
        causes["uses a function or a class that the run has replaced by then"] = self._outdated(waiting & self.hidden)
        reason = next((f"It {cause}." for cause, modules in causes.items() if modules & own), None)
        is_spoiled = closure & self.replaced or self._overridden(waiting) or any(each & waiting for each in causes.values())
        return bool(is_spoiled) or any(name in sys.modules for name in PATCHERS), reason

    def _changed(self) -> Iterator[tuple[str, int]]:
        if _environ._data != self.expected:
            for name in {name for name, _ in _environ._data.items() ^ self.expected.items()} - {SEARCH_PATH}:
                yield os.fsdecode(name), self.variables.get(os.fsdecode(name), 0) | self.variables.get(ANY_VARIABLE, 0)

    def _outdated(self, modules: int) -> int:
        if (replaced := self.agent_patches.find_replaced()).keys() != self.agent_replaced:
            self.agent_replaced, self.examined, self.outdated = set(replaced), 0, 0
        if replaced:
            formers, functions = set(map(id, replaced.values())), functions_among(replaced)
            for place in _places(modules & ~self.examined):
                if holds(self.modules[place], formers) or functions and uses_as_it_loads(self.modules[place], functions):
                    self.outdated |= 1 << place
            self.examined |= modules
        return self.outdated

    def _holders_of(self, values: set[int]) -> int:
        return sum(1 << place for place, module in enumerate(self.modules) if holds(module, values))

    def _undo(self, patch: Patch) -> int:
        """Gives the modules that bring it back: its own, and any that has kept the first value, as an earlier patch does."""
        holder, name, old, new = patch
        if not (home := self._set([home_of(new)])):
            return 0
        setattr(holder, name, old)
        owner = self._set([members_of(holder).get("__module__") or holder.__name__])
        return home | self._holders_of({id(old)}) & ~owner

    def _overridden(self, modules: int) -> bool:
        """Whether the agent has a file by one of these names, or has put something in its place."""
        if self.shadowed[0] != sys.path:
            own = {name for folder in sys.path if folder not in self.own_path for name in _modules_in(folder)}
            self.shadowed = list(sys.path), sum(self.tops.get(name, 0) for name in own)
        present = sys.modules.keys()
        return bool(self.shadowed[1] & modules) or not all(present.isdisjoint(self.names[span]) for span in _spans(modules))

    def _put(self, modules: int) -> None:
        self.hidden &= ~modules
        for place, writes in self.writes.items():
            for name, value in writes.items() if modules >> place & 1 else ():
                if value is None:
                    os.environ.pop(name, None)
                    self.expected.pop(os.fsencode(name), None)
                else:
                    os.environ[name] = value
                    self.expected[os.fsencode(name)] = os.fsencode(value)
        for makers, (holder, name, old, new) in self.patches:
            if makers & modules and members_of(holder).get(name) is old:
                setattr(holder, name, new)
                self.agent_patches.expect(holder, name, new)
        # No other thread may find a module before its draws have been made.
        self._show(modules & ~self.after_draws)
        for place, generator, stream in self.generators:
            if modules >> place & 1:
                generator.seed(draw_seed(stream))
        for place in _places(modules & self.drawers):
            for statement in self.draws.get(place, ()):
                exec(statement, vars(self.modules[place]))
        for place, name, first, member in self.copies:
            if modules >> place & 1:
                vars(self.modules[place])[name] = vars(self.modules[first])[member]
        self._show(modules & self.after_draws)

    def _show(self, modules: int) -> None:
        for span in _spans(modules):
            sys.modules.update(zip(self.names[span], self.modules[span]))
        for place in _places(modules & self.unbound):
            members, name = self.bindings[place]
            members[name] = self.modules[place]
        # `multiprocessing` notes the main script under this name.
        if (place := self.places.get("__mp_main__")) is not None and modules >> place & 1:
            sys.modules["__mp_main__"] = sys.modules["__main__"]

    def _set(self, names: Iterable[str]) -> int:
        return sum(1 << self.places[name] for name in set(names) if name in self.places)

    def _close(self, needs: dict[int, int]) -> list[int]:
        closures = [1 << place | needs[place] for place in range(len(needs))]
        edges = [(place, list(_places(needs[place]))) for place in reversed(range(len(needs)))]
        before = None
        while closures != before:
            before = closures[:]
            for place, others in edges:
                for other in others:
                    closures[place] |= closures[other]
            edges.reverse()
        return closures

    def _index(self, name: str, facts: Facts) -> None:
        place = self.places[name]
        for index, keys in (self.tops, [name.partition(".")[0]]), (self.variables, facts["reads"]), (self.paths, facts["paths"]):
            for key in keys:
                index[key] = index.get(key, 0) | 1 << place
        if facts["writes"]:
            self.writes[place] = facts["writes"]
        if place < self.count and facts["draws"]:
            self.draws[place] = facts["draws"]
        if facts["is_native"]:
            self.natives[name] = self._set([name, *facts["aliases"]])

    def _unbind(self) -> dict[int, tuple[dict[str, Any], str]]:
        """A package that does not import a module of its own must not show it either."""
        bindings: dict[int, tuple[dict[str, Any], str]] = {}
        for place, name in enumerate(self.names):
            parent, _, child = name.rpartition(".")
            above = self.places.get(parent, self.count)
            if above < self.count and self.closures[above] >> place & 1:
                continue
            members = getattr(self.modules[above] if above < self.count else sys.modules.get(parent), "__dict__", None)
            if isinstance(members, dict) and members.get(child, self) is self.modules[place]:  # pyright: ignore[reportUnknownMemberType]
                del members[child]
                bindings[place] = members, child
        return bindings


def _spans(modules: int) -> Iterator[slice]:
    while modules:
        start = (modules & -modules).bit_length() - 1
        carried = modules + (1 << start)
        yield slice(start, (carried & -carried).bit_length() - 1)
        modules &= carried


def _places(modules: int) -> Iterator[int]:
    for span in _spans(modules):
        yield from range(span.start, span.stop)


def _modules_in(folder: str) -> Iterator[str]:
    try:
        names = os.listdir(folder or ".")
    except (OSError, TypeError):
        return
    for name in names:
        if name.endswith((".py", ".pyc", ".so")) or os.path.exists(os.path.join(folder, name, "__init__.py")):
            yield name.partition(".")[0]
