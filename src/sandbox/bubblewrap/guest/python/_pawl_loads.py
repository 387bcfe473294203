"""Watches modules load in a trial, and notes what each one went by: its imports, variables, files and clock."""

from __future__ import annotations

import builtins
import os
import sys

import _pawl_clock as clock
import _pawl_entropy as entropy
import _pawl_generators as generators
from _pawl_draws import Draws
from _pawl_hooks import after_import, replace
from _pawl_launcher import CODE, LAYER
from _pawl_learning import as_importlibs, importing
from _pawl_shelf import ANY_VARIABLE
from _pawl_strands import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any, NoReturn, TypedDict

    from _pawl_hooks import Function

    class Facts(TypedDict):
        needs: set[str]
        aliases: set[str]
        """What it put into `sys.modules` by itself."""
        reads: set[str]
        writes: dict[str, str | None]
        paths: set[str]
        """Files that it looked for, and a run may have."""
        draws: list[CodeType]
        """Statements that each run has to make again."""
        clocks: set[str]
        """The tracks on which a cold start records the times that it keeps."""
        is_native: bool


NETWORK_EVENTS = ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto")
RUNS_FOLDERS = (f"{CODE}/", "/tmp/", "/dev/shm/")

_environ: Any = os.environ


def new_facts(*needs: str) -> Facts:
    empty: Any = {name: set[str]() for name in ("aliases", "reads", "paths", "clocks")}
    return empty | {"needs": set(needs), "writes": {}, "draws": [], "is_native": False}


class Loads:
    def __init__(self, refuse: Callable[[str], NoReturn], on_edge: Callable[[str], None]) -> None:
        """`refuse` is told what the module that is loading does. `on_edge` is called as one begins and ends."""
        self.refuse, self.on_edge = refuse, on_edge
        self.facts: dict[str, Facts] = {}
        self.loading: list[str] = []
        self.changing: set[str] = set()
        """The variables that the agent will have changed by the time it imports what is loading."""
        self._known = set(sys.modules)
        self._variables = dict(_environ._data)
        self.draws = Draws(refuse)
        self._numpy_state: Callable[[], object] = lambda: None
        self._numpy_seen: object = None
        self._generators: list[tuple[Any, object]] = []

    def install(self) -> None:
        self._watch_imports()
        self._watch_variables()
        self._watch_files()
        self._watch_chance()

    @property
    def _current(self) -> Facts:
        return self.facts[self.loading[-1]] if self.loading else new_facts()

    def _watch_imports(self) -> None:
        load, import_statement = importing._find_and_load, builtins.__import__

        def find_and_load(name: str, import_: Function) -> Any:
            self._note_need(name, None)
            if name in sys.modules:
                return load(name, import_)
            self._settle(name)
            self.facts.setdefault(name, new_facts(name.rpartition(".")[0]))
            self._known.add(name)
            self.loading.append(name)
            self.on_edge(name)
            try:
                module = load(name, import_)
                self._note_loaded(name, module)
                return module
            finally:
                self._settle(name)
                self.loading.pop()

        def import_(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
            module = import_statement(name, globals, locals, fromlist, level)
            target = getattr(module, "__name__", "") if level else name
            members: Any = fromlist or ()
            # Native code passes a list, with the globals of whichever frame happens to be running.
            importer = None if type(fromlist) is list else globals  # pyright: ignore[reportUnknownArgumentType]
            for each in target, *(f"{target}.{member}" for member in members):
                if each in self.facts:
                    self._note_need(each, importer)
            return module

        importing._find_and_load, builtins.__import__ = as_importlibs(find_and_load), as_importlibs(import_)

    def _note_need(self, name: str, importer: Any) -> None:
        """A module's function may keep what it imports for whoever calls it later, as a lazy `__getattr__` does."""
        self._current["needs"].add(name)
        keepers: list[Any] = [importer] if isinstance(importer, dict) else []
        frame: FrameType | None = sys._getframe(2)  # pyright: ignore[reportPrivateUsage]
        while frame and frame.f_code.co_name != "<module>":
            if frame.f_code.co_name == "__getattr__":
                keepers.append(frame.f_globals)
            frame = frame.f_back
        for members in keepers:
            if facts := self.facts.get(members.get("__name__")):
                facts["needs"].add(name)

    def _note_loaded(self, name: str, module: Any) -> None:
        origin = getattr(getattr(module, "__dict__", {}).get("__spec__"), "origin", None) or ""
        self.facts[name]["is_native"] = origin == "built-in" or origin.endswith(".so")
        self.draws.check(self.loading)

    def _settle(self, edge: str) -> None:
        """Puts what has happened since the last edge down to the module that is loading."""
        if not self.loading:
            return
        facts, owner = self._current, self.loading[-1]
        for name in reversed(list(sys.modules)):
            if name not in self._known:
                self._known.add(name)
                self.facts.setdefault(name, new_facts())["needs"].add(owner)
                facts["needs"].add(name)
                facts["aliases"].add(name)
            elif name != edge:
                break
        if _environ._data != self._variables:
            for name, _ in _environ._data.items() ^ self._variables.items():
                value = _environ._data.get(name)
                facts["writes"][os.fsdecode(name)] = None if value is None else os.fsdecode(value)
            self._variables = dict(_environ._data)
        if generators.any_is_seeded() or self._numpy_state() != self._numpy_seen:
            self.refuse("seeds a global random generator, or draws from numpy's")
        if any(generator.getstate() != state for generator, state in self._generators):
            self.refuse("draws a random value that other code uses or keeps")
        self.on_edge(owner)

    def _watch_variables(self) -> None:
        kind: Any = _environ.__class__
        get, iterate = kind.__getitem__, kind.__iter__

        def note(name: str) -> None:
            if changed := self.changing if name == ANY_VARIABLE else self.changing & {name}:
                self.refuse(f"reads {min(changed)}, which the agent sets")
            self._current["reads"].add(name)

        def get_noted(environ: Any, name: Any) -> Any:
            note(os.fsdecode(name))
            return get(environ, name)

        def iterate_noted(environ: Any) -> Any:
            note(ANY_VARIABLE)
            return iterate(environ)

        kind.__getitem__, kind.__iter__ = get_noted, iterate_noted

    def _watch_files(self) -> None:
        exists = os.access

        def note(path: object) -> None:
            if isinstance(path, (str, bytes, os.PathLike)):
                whole = os.path.abspath(os.fsdecode(path))  # pyright: ignore[reportUnknownArgumentType]
                if whole.startswith(RUNS_FOLDERS) and not exists(whole, os.F_OK):
                    self._current["paths"].add(whole)

        def noting(look: Function) -> Function:
            def note_and_look(path: object, *args: Any, **kwargs: Any) -> Any:
                note(path)
                return look(path, *args, **kwargs)

            return note_and_look

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in NETWORK_EVENTS:
                self.refuse("uses the network")
            elif event in ("open", "ctypes.dlopen"):
                note(arguments[0])
            elif event in ("os.listdir", "os.scandir") and not isinstance(arguments[0], int):
                note(arguments[0])
                caller = sys._getframe(1).f_globals.get("__name__", "")  # pyright: ignore[reportPrivateUsage]
                # The shelf sees to modules of the agent's own, which is what `importlib` looks for.
                is_exempt = "importlib" in caller or caller.startswith("_pawl_")
                if os.path.abspath(os.fsdecode(arguments[0] or ".")) == CODE and not is_exempt:
                    self.refuse("lists the agent's files")

        for name in "stat", "lstat", "access":
            replace(os, name, noting(getattr(os, name)))
        sys.addaudithook(audit)

    def _watch_chance(self) -> None:
        urandom, read_clock = entropy.draw, clock.Clock.read

        def draw(size: int, stream: str = "") -> bytes:
            # The global generators are seeded anew for each run. numpy seeds its own while its module loads.
            is_seeding = stream or (generators.NUMPY in self.loading and not hasattr(sys.modules[generators.NUMPY], "seed"))
            if not is_seeding and not self.draws.put_off(self._current["draws"], is_random=True):
                self.refuse("draws a random value that other code uses or keeps")
            return kernel_bytes(size)

        def read(each: clock.Clock) -> int:
            place = Place()
            if place.module.startswith(LAYER) and not self.draws.put_off(self._current["draws"], is_random=False):
                self._current["clocks"].add(each.track_at(place))
            return read_clock(each)

        def follow_numpy(_: object) -> None:
            get_state = generators.shared_of(generators.NUMPY).get_state
            self._numpy_state = lambda: [list(get_state()[1]), get_state()[2]]
            self._numpy_seen = self._numpy_state()

        def keep_state(generator: Any) -> None:
            self._generators.append((generator, generator.getstate()))

        generators.on_unseeded = keep_state
        kernel_bytes = entropy.kernel_bytes
        # With a key, every generator draws its seed in the way that a run's does.
        entropy.keys["0"] = urandom(1).hex()
        entropy.draw, clock.Clock.read = draw, read  # pyright: ignore[reportAttributeAccessIssue]
        after_import(generators.NUMPY, follow_numpy)
