"""Questions about a module's syntax tree. `_ast` is used bare, since `ast` takes longer to load than they do."""

from __future__ import annotations

import _ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# With any of these in a module, its names cannot be told from its text.
DYNAMIC = {"*", "__getattr__", "globals", "locals", "vars", "exec", "setattr", "modules", "global_enum"}
# A `try`, `with` or `if` that mentions one of these knows that an import under it may not be there.
GUARDS = {"ImportError", "ModuleNotFoundError", "TYPE_CHECKING", "version_info", "platform", "find_spec"}
HAS_OWN_CODE = (_ast.FunctionDef, _ast.AsyncFunctionDef, _ast.ClassDef, _ast.Lambda, _ast.GeneratorExp, _ast.ListComp, _ast.SetComp, _ast.DictComp)


def startup_imports(body: list[_ast.stmt], is_script: bool) -> Iterator[_ast.Import | _ast.ImportFrom]:
    """The imports that always run. One under `try`, `if` or `def` may be optional."""
    for statement in body:
        if isinstance(statement, (_ast.Import, _ast.ImportFrom)):
            yield statement
        elif isinstance(statement, _ast.ClassDef):
            yield from startup_imports(statement.body, is_script)
        elif is_script and isinstance(statement, _ast.If) and is_main_guard(statement.test):
            yield from startup_imports(statement.body, is_script)


def unguarded_imports(body: list[_ast.stmt]) -> Iterator[_ast.Import | _ast.ImportFrom]:
    """The imports whose failure nothing seems to expect, wherever they are."""
    pending: list[_ast.AST] = list(reversed(body))
    while pending:
        node = pending.pop()
        if isinstance(node, (_ast.Import, _ast.ImportFrom)):
            yield node
            continue
        guards = [
            *(item.context_expr for item in getattr(node, "items", ())),
            *([node.test] if isinstance(node, _ast.If) else ()),
            *(handler.type for handler in getattr(node, "handlers", ()) if handler.type),
        ]
        if not any(GUARDS & names_in(guard) for guard in guards):
            fields = ("finalbody", "orelse", "handlers", "cases", "body")
            pending.extend(child for field in fields for child in reversed(getattr(node, field, ())))


def is_main_guard(test: _ast.expr) -> bool:
    match test:
        case _ast.Compare(left=_ast.Name(id="__name__"), ops=[_ast.Eq()], comparators=[_ast.Constant(value="__main__")]):
            return True
        case _:
            return False


def edits_search_path(tree: _ast.Module) -> bool:
    for node in walk(tree):
        match node:
            case _ast.Attribute(value=_ast.Name(id="sys"), attr="path" | "meta_path" | "modules") | _ast.Attribute(attr="addsitedir"):
                return True
            case _ast.ImportFrom(module="sys", names=names) if any(alias.name == "path" for alias in names):
                return True
            case _:
                pass
    return False


def names_in(tree: _ast.AST) -> set[str]:
    """Every name that a module mentions, and so may define."""
    fields = ("id", "name", "asname", "attr", "rest")
    mentions = (getattr(node, field, None) for node in walk(tree) for field in fields)
    return {each.partition(".")[0] for each in mentions if isinstance(each, str)}


def most_namesakes(tree: _ast.Module) -> int:
    """The most functions or classes in a module that have one name. Those without a name count as having the same."""
    counts: dict[str, int] = {}
    for node in walk(tree):
        if isinstance(node, HAS_OWN_CODE):
            name = getattr(node, "name", "")
            counts[name] = counts.get(name, 0) + 1
    return max(counts.values(), default=0)


def walk(tree: _ast.AST) -> Iterator[_ast.AST]:
    pending: list[object] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending.extend(node)  # pyright: ignore[reportUnknownArgumentType]
        elif isinstance(node, _ast.AST):
            yield node
            pending.extend(vars(node).values())
