"""Finds the imports that would fail when an agent starts, without running any of its code."""

from __future__ import annotations

import _ast
import importlib.util
import sys

from _pawl_syntax import DYNAMIC, edits_search_path, names_in, startup_imports

Fault = dict[str, "str | int | None"]


class ImportCheck:
    def __init__(self, trees: dict[str, _ast.Module], paths: list[str]) -> None:
        self.trees = trees
        self.folders = {path[:index] for path in paths for index, char in enumerate(path) if char == "/"}
        self.extensions = {path.partition(".")[0] for path in paths if path.endswith((".so", ".pyc"))}
        self.reached: list[str] = []
        self.names: dict[str, set[str]] = {}
        self.faults: list[Fault] = []
        self.path_is_edited = False

    def starting_at(self, entry: str) -> list[Fault]:
        self.reached.append(entry)
        for file in self.reached:  # The list grows on the way.
            self.path_is_edited |= edits_search_path(self.trees[file])
            for statement in startup_imports(self.trees[file].body, is_script=file == entry):
                for problem in self.problems_of(statement, file):
                    message = f"{file}, line {statement.lineno}: {problem}"
                    self.faults.append({"code": "IMPORT_NOT_FOUND", "message": message, "file": file, "line": statement.lineno})
        return self.faults

    def problems_of(self, statement: _ast.Import | _ast.ImportFrom, file: str) -> list[str]:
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
        base = file.split("/")[: -statement.level] if statement.level else []
        return base + (statement.module.split(".") if statement.module else [])

    def follow(self, parts: list[str]) -> str | None:
        """Notes the agent's own files that importing this module would run, or says why it is missing."""
        if not self.is_own(parts[0]):
            if self.path_is_edited or parts[0] in self.folders or is_installed(parts[0]):
                return None
            return f"nothing provides {parts[0]}. Add its package to requirements.txt, or add the file."
        for depth in range(1, len(parts) + 1):
            if not self.reach("/".join(parts[:depth])):
                return f"there is no module {'.'.join(parts[:depth])} among the agent's files."
        return None

    def is_own(self, name: str) -> bool:
        if name in sys.builtin_module_names:
            return False
        # A folder with no __init__.py gives way to an installed package of its name.
        return self.file_of(name) is not None or name in self.extensions or (name in self.folders and not is_installed(name))

    def reach(self, stem: str) -> bool:
        file = self.file_of(stem)
        if file and file not in self.reached:
            self.reached.append(file)
        return file is not None or stem in self.folders or stem in self.extensions

    def provides(self, parts: list[str], name: str) -> bool:
        stem = "/".join(parts)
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
