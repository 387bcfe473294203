"""Finds the statements of a module, such as `KEY = os.urandom(32)`, that each run can make again for itself.

That is as good as loading the module if nothing used the value while the packages loaded. So in a trial a tripwire
takes the value's place, and a module that touches it, or keeps it other than by importing it, is left to the run.
"""

from __future__ import annotations

import ast
import sys

from _pawl_launcher import LAYER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any, NoReturn

    Member = tuple[str, str]
    """A module, and a name in it."""

USES = "getattribute setattr call repr format bool hash eq lt gt len iter getitem contains index add radd sub rsub mul mod"

# The standard library's one draw is made inside an object that other modules use. It has a way to be made again.
AUTH_KEY = "/multiprocessing/process.py", "current_process().authkey = os.urandom(32)"


class Tripwire:
    def __init__(self, origin: Member, refuse: Callable[[str], NoReturn]) -> None:
        self.origin = origin
        self.use = f"uses {'.'.join(origin)}, which each run draws for itself"
        self.holders = {origin}
        """`from ... import` makes further ones, which a run can bind again too."""

        def trip(*_: object) -> NoReturn:
            refuse(self.use)

        self._wire = type("Tripwire", (), {f"__{each}__": trip for each in USES.split()})()
        _members_of(origin[0])[origin[1]] = self._wire

    def is_accounted_for(self, loading: list[str]) -> bool:
        found = {(module, name) for module in loading for name, value in _members_of(module).items() if value is self._wire}
        self.holders = {each for each in self.holders | found if _members_of(each[0]).get(each[1]) is self._wire}
        # This object holds it too, and so does the call.
        return self.origin in self.holders and sys.getrefcount(self._wire) == len(self.holders) + 2


class Draws:
    def __init__(self, refuse: Callable[[str], NoReturn]) -> None:
        self._refuse = refuse
        self._current: tuple[FrameType, range] | None = None
        self._seen: set[tuple[str, int]] = set()
        self._tripwires: list[Tripwire] = []
        self._inputs: list[tuple[dict[str, Any], dict[str, Any]]] = []

    def put_off(self, statements: list[CodeType], is_random: bool) -> bool:
        """Adds the statement that is drawing now, if it is a plain assignment at the top level of a package's module."""
        frame: FrameType | None = sys._getframe(1)  # pyright: ignore[reportPrivateUsage]
        while frame and frame.f_code.co_name != "<module>" and not frame.f_code.co_filename.startswith(LAYER):
            frame = frame.f_back
        if not frame or frame.f_code.co_name != "<module>" or not frame.f_code.co_filename.endswith(".py"):
            return False
        if self._current and self._current[0] is frame and frame.f_lineno in self._current[1]:
            return True
        file, line = frame.f_code.co_filename, frame.f_lineno
        if file.endswith(AUTH_KEY[0]) and not file.startswith(LAYER):
            statements.append(compile(AUTH_KEY[1], file, "exec", dont_inherit=True))
            return True
        found = _assignment_at(file, line, is_random)
        if not found or (file, line) in self._seen:
            return False
        name, statement = found
        self._seen.add((file, line))
        statements.append(compile(ast.Module([statement], []), file, "exec", dont_inherit=True))
        inputs = {node.id for node in ast.walk(statement.value) if isinstance(node, ast.Name)}
        self._inputs.append((frame.f_globals, {each: frame.f_globals.get(each) for each in inputs}))
        self._replace_afterwards(frame, name, range(statement.lineno, (statement.end_lineno or line) + 1))
        return True

    def copies(self) -> list[tuple[Member, Member]]:
        """Each further name of a drawn value, and its first."""
        return [(holder, each.origin) for each in self._tripwires for holder in each.holders - {each.origin}]

    def check(self, loading: list[str]) -> None:
        """For the end of the last of these modules."""
        for tripwire in self._tripwires:
            if not tripwire.is_accounted_for(loading):
                self._refuse(tripwire.use)
        members = _members_of(loading[-1])
        for owner, inputs in self._inputs:
            if owner is members and any(members.get(name) is not value for name, value in inputs.items()):
                self._refuse("draws a random value in a way that cannot be repeated")

    def _replace_afterwards(self, frame: FrameType, name: str, lines: range) -> None:
        def on_call(called: FrameType, *_: object) -> None:
            if called.f_code.co_filename.startswith(LAYER):
                self._refuse("draws a random value that other code uses or keeps")

        def on_line(_: FrameType, event: str, __: object) -> Any:
            if event != "return" and frame.f_lineno in lines:
                return on_line
            sys.settrace(None)
            frame.f_trace = self._current = None
            self._tripwires.append(Tripwire((frame.f_globals["__name__"], name), self._refuse))

        self._current = frame, lines
        frame.f_trace = on_line
        sys.settrace(on_call)


def _members_of(module: str) -> dict[str, Any]:
    return getattr(sys.modules.get(module), "__dict__", {})


def _assignment_at(file: str, line: int, is_random: bool) -> tuple[str, ast.Assign] | None:
    with open(file, "rb") as source:
        tree = ast.parse(source.read())
    for node in ast.walk(tree):
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value and node.lineno <= line <= (node.end_lineno or 0):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            if len(targets) != 1 or not isinstance(target := targets[0], ast.Name):
                return None
            # A time is harmless to keep, so it is put off only where no other line of its module could trip over it.
            if not is_random and _is_used_at_top(tree, target):
                return None
            return target.id, ast.copy_location(ast.Assign([target], node.value), node)
    return None


def _is_used_at_top(node: ast.AST, target: ast.Name) -> bool:
    if isinstance(node, ast.Name):
        return node.id == target.id and node is not target
    body: list[ast.stmt] = node.body if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) else []
    return any(_is_used_at_top(child, target) for child in ast.iter_child_nodes(node) if child not in body)
