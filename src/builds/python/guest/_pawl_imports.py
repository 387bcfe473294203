"""Finds the imports that would fail when an agent runs, without running any of its code."""

from __future__ import annotations

import _ast
import importlib.util
import sys

from _pawl_start import Fault, Start
from _pawl_syntax import DYNAMIC, edits_search_path, names_in, startup_imports, unguarded_imports

Import = _ast.Import | _ast.ImportFrom


class ImportCheck:
    def __init__(self, trees: dict[str, _ast.Module], paths: list[str], start: Start) -> None:
        self.trees = trees
        self.start = start
        self.folders = {path[:index] for path in paths for index, char in enumerate(path) if char == "/"}
        self.extensions = {path.partition(".")[0] for path in paths if path.endswith((".so", ".pyc"))}
        self.has_pyproject = "pyproject.toml" in paths and "requirements.txt" not in paths
        self.reached = list(start.files)
        self.names: dict[str, set[str]] = {}
        self.homes: dict[str, str | None] = {}
        self.checked: set[Import] = set()
        self.path_is_edited = False

    def at_start(self) -> list[Fault]:
        faults: list[Fault] = []
        for file in self.reached:  # The list grows on the way.
            self.path_is_edited |= edits_search_path(self.trees[file])
            is_script = file == self.start.entry and not self.start.function
            for statement in startup_imports(self.trees[file].body, is_script):
                faults += self.faults_of(statement, file, "")
        return faults

    def later(self) -> list[Fault]:
        """The imports in functions and branches, which fail only a run that gets to them. Call `at_start` first."""
        faults: list[Fault] = []
        for file in self.reached:
            self.path_is_edited |= edits_search_path(self.trees[file])
            for statement in unguarded_imports(self.trees[file].body):
                if statement not in self.checked:
                    faults += self.faults_of(statement, file, " A run that gets to this line will fail.")
        return faults

    def faults_of(self, statement: Import, file: str, outlook: str) -> list[Fault]:
        self.checked.add(statement)
        line = statement.lineno
        return [
            {"code": "IMPORT_NOT_FOUND", "message": f"{file}, line {line}: {problem}{outlook}", "file": file, "line": line}
            for problem in self.problems_of(statement, file)
        ]

    def problems_of(self, statement: Import, file: str) -> list[str]:
        if isinstance(statement, _ast.Import):
            return [problem for alias in statement.names if (problem := self.follow(alias.name.split(".")))]
        if statement.level > file.count("/"):
            return ["a relative import cannot leave its package. Import the module by its full name."]
        parts = self.module_of(statement, file)
        if problem := self.follow(parts):
            return [problem]
        missing = [alias.name for alias in statement.names if self.is_own(parts[0]) and not self.provides(parts, alias.name)]
        return [f"{'.'.join(parts)} has no {name}." for name in missing]

    def module_of(self, statement: _ast.ImportFrom, file: str) -> list[str]:
        """A relative import is named from the top of the agent's files."""
        base = file.split("/")[: -statement.level] if statement.level else []
        return base + (statement.module.split(".") if statement.module else [])

    def follow(self, parts: list[str]) -> str | None:
        """Notes the agent's own files that importing this module would run, or says why it is missing."""
        if not self.is_own(parts[0]):
            if self.path_is_edited or is_installed(parts[0]):
                return None
            where = "the dependencies in pyproject.toml (not to a group or an extra)" if self.has_pyproject else "requirements.txt"
            return f"nothing provides {parts[0]}. Add its package to {where}, or add the file."
        for depth in range(1, len(parts) + 1):
            if not self.reach(self.stem_of(parts[:depth])):
                return f"there is no module {'.'.join(parts[:depth])} among the agent's files."
        return None

    def is_own(self, name: str) -> bool:
        if name not in self.homes:
            self.homes[name] = None if name in sys.builtin_module_names else self.find_home(name)
        return self.homes[name] is not None

    def find_home(self, name: str) -> str | None:
        """The path of a top-level module of the agent's own, without its suffix."""
        early = [*(f"{root}/{name}" for root in self.start.first), name]
        late = [f"{root}/{name}" for root in self.start.last]
        modules = [stem for stem in early + late if self.file_of(stem) or stem in self.extensions]
        if modules and modules[0] in early:
            return modules[0]
        # A folder with no __init__.py gives way to any module of its name.
        others = modules + [stem for stem in early + late if stem in self.folders]
        return others[0] if others and not is_installed(name) else None

    def stem_of(self, parts: list[str]) -> str:
        return "/".join([self.homes[parts[0]] or "", *parts[1:]])

    def reach(self, stem: str) -> bool:
        file = self.file_of(stem)
        if file and file not in self.reached:
            self.reached.append(file)
        return file is not None or stem in self.folders or stem in self.extensions

    def provides(self, parts: list[str], name: str) -> bool:
        stem = self.stem_of(parts)
        if name == "*" or stem in self.extensions or self.reach(f"{stem}/{name}"):
            return True
        file = self.file_of(stem)
        if file is None:
            return False
        if file not in self.names:
            self.names[file] = names_in(self.trees[file])
        return name.startswith("__") or not self.names[file].isdisjoint(DYNAMIC | {name})

    def file_of(self, stem: str) -> str | None:
        return next((file for file in (f"{stem}/__init__.py", f"{stem}.py") if file in self.trees), None)


def is_installed(name: str) -> bool:
    """Looking for a top-level name imports nothing."""
    return name in sys.modules or importlib.util.find_spec(name) is not None
