"""Decides how an entrypoint is started, and where its imports are then looked for."""

from __future__ import annotations

import _ast

from _pawl_syntax import is_main_guard, names_in, walk

Fault = dict[str, "str | int | None"]

DEFINITIONS = (_ast.FunctionDef, _ast.AsyncFunctionDef, _ast.ClassDef, _ast.Import, _ast.ImportFrom)


class Start:
    def __init__(self, entry: str, trees: dict[str, _ast.Module], roots: list[str], functions: list[str]) -> None:
        body = trees[entry].body
        folder = entry.rpartition("/")[0]
        acts = [statement for statement in body if not isinstance(statement, DEFINITIONS)]
        starts_itself = any(
            (isinstance(each, _ast.If) and is_main_guard(each.test)) or not names_in(each).isdisjoint(functions) for each in acts
        )
        self.entry = entry
        self.function = functions[0] if len(functions) == 1 and not starts_itself else None
        self.warnings: list[Fault] = []
        if not self.function and only_defines(body):
            message = f"{entry} defines functions and calls none, so every run will do nothing. Call one at its end."
            self.warnings.append({"code": "EMPTY_ENTRYPOINT", "message": message, "file": entry, "line": None})

        has_relative_import = any(isinstance(node, _ast.ImportFrom) and node.level for node in walk(trees[entry]))
        root = next((each for each in roots if entry.startswith(f"{each}/")), "")
        # `from . import x` in src/main.py makes src itself a package.
        if root == folder and (has_relative_import or f"{root}/__init__.py" in trees):
            root = ""
        is_in_package = folder != root and (has_relative_import or f"{folder}/__init__.py" in trees)
        name = entry.removeprefix(f"{root}/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        self.module = name if is_in_package or self.function else None
        # A module's neighbours come last, since one of them may be named after a package that it imports.
        self.first = [folder] if folder and not self.module else []
        outermost = folder
        while f"{outermost}/__init__.py" in trees:
            outermost = outermost.rpartition("/")[0]
        self.last = [each for each in dict.fromkeys([*roots, outermost, folder]) if each and each not in self.first]

        above = [entry[:index] for index, char in enumerate(entry) if char == "/" and index > len(root)] if self.module else []
        self.files = list(dict.fromkeys([*filter(trees.__contains__, (f"{each}/__init__.py" for each in above)), entry]))

    def plan(self) -> dict[str, object]:
        return {"first": self.first, "last": self.last, "module": self.module, "function": self.function}


def only_defines(body: list[_ast.stmt]) -> bool:
    functions = [each for each in body if isinstance(each, (_ast.FunctionDef, _ast.AsyncFunctionDef))]
    others = [each for each in body if not isinstance(each, DEFINITIONS)]
    is_plain = not any(each.decorator_list for each in functions)
    return bool(functions) and is_plain and not any(isinstance(node, _ast.Call) for each in others for node in walk(each))
