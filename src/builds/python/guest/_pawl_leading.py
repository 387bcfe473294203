"""Finds the imports of packages that come before anything that the agent's own code does.

A template may run those ahead of time. A later one may depend on what the agent did first, such as setting a variable.
"""

from __future__ import annotations

import _ast

from _pawl_imports import ImportCheck
from _pawl_syntax import walk


class LeadingImports:
    def __init__(self, check: ImportCheck) -> None:
        self.check = check
        self.entered: set[str] = set()
        self.statements: list[str] = []

    def starting_with(self, files: list[str]) -> list[str]:
        all(map(self.passes_file, files))
        return list(dict.fromkeys(self.statements))

    def passes_file(self, file: str) -> bool:
        if file in self.entered:
            return True
        self.entered.add(file)
        return all(self.passes(statement, file) for statement in self.check.trees[file].body)

    def passes(self, statement: _ast.stmt, file: str) -> bool:
        if isinstance(statement, _ast.Import):
            return all(self.passes_import(alias.name.split("."), []) for alias in statement.names)
        if isinstance(statement, _ast.ImportFrom):
            return self.passes_import(self.check.module_of(statement, file), [alias.name for alias in statement.names])
        return is_inert(statement)

    def passes_import(self, parts: list[str], names: list[str]) -> bool:
        if self.check.is_own(parts[0]):
            stems = [self.check.stem_of(parts[:depth]) for depth in range(1, len(parts) + 1)]
            stems += [f"{stems[-1]}/{name}" for name in names]
            files = filter(None, map(self.check.file_of, stems))
            return self.check.extensions.isdisjoint(stems) and all(map(self.passes_file, files))
        module = ".".join(parts)
        # The SDK reads the run's params when it is imported.
        if module != "pawl":
            self.statements.append(f"from {module} import {', '.join(names)}" if names else f"import {module}")
        return True


def is_inert(statement: _ast.stmt) -> bool:
    """True of a docstring, a constant such as PARAMS, and a plain function's definition."""
    if isinstance(statement, (_ast.FunctionDef, _ast.AsyncFunctionDef)):
        return not statement.decorator_list and not any(map(acts, filter(None, (statement.args, statement.returns))))
    return isinstance(statement, (_ast.Expr, _ast.Assign, _ast.AnnAssign, _ast.Pass)) and not acts(statement)


def acts(tree: _ast.AST) -> bool:
    return any(
        isinstance(node, _ast.Call) or (isinstance(node, (_ast.Attribute, _ast.Subscript)) and isinstance(node.ctx, _ast.Store))
        for node in walk(tree)
    )
