"""Finds in a module's bytecode what it takes from other modules as it loads, as in `CONTEXT = ssl.create_default_context()`.

To watch every call in a trial would slow each template down, and few runs replace anything. So those runs look.
"""

from __future__ import annotations

import dis
from types import CodeType, ModuleType

from _pawl_patches import home_of, members_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

IS_FUNCTION = 1
CONSTRUCTORS = ("__new__", "__init__", "__post_init__")


def functions_among(replaced: dict[tuple[Any, str], Any]) -> set[tuple[Any, str]]:
    """Not the launcher's, which every run has. Nor classes, which a module mostly looks up for its annotations."""
    return {
        (owner, name)
        for (owner, name), old in replaced.items()
        if not issubclass(type(old), type) and not home_of(members_of(owner).get(name)).startswith("_pawl_")
    }


def uses_as_it_loads(module: object, replaced: set[tuple[Any, str]]) -> bool:
    """Whether its top level looks one of these up, or a function that this names does, or the constructor of one of its values."""
    members = members_of(module)
    # `import urllib.request` names only `urllib`.
    packages = {_package_of(owner) for owner, _ in replaced}
    if not any(type(each) is ModuleType and _package_of(each) in packages for each in list(members.values())):
        return False
    if not (top := _code_of(members)) or not _mentions(top, {name for _, name in replaced}):
        return False
    kinds = {type(each).__name__ for each in list(members.values())}
    defined = {code.co_name: _run_by_calling(code) for code in _inside(top) if code.co_flags & IS_FUNCTION or code.co_name in kinds}
    pending = [top]
    for code in pending:
        pending += (each for each in _inside(code) if _runs_at_once(each))
        value = None
        for instruction in dis.get_instructions(code):
            name = instruction.argval
            if instruction.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
                value = members.get(name)
                pending += defined.pop(name, ())
            elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD") and type(value) is ModuleType:
                if (value, name) in replaced:
                    return True
                value = members_of(value).get(name)
            elif instruction.opname != "EXTENDED_ARG":
                value = None
    return False


def _package_of(module: ModuleType) -> str:
    return str(members_of(module).get("__name__")).partition(".")[0]


def _code_of(members: dict[str, Any]) -> CodeType | None:
    try:
        return members["__spec__"].loader.get_code(members["__spec__"].name)
    except (AttributeError, ImportError, KeyError):
        return None


def _inside(code: CodeType) -> Iterator[CodeType]:
    return (each for each in code.co_consts if isinstance(each, CodeType))


def _mentions(code: CodeType, names: set[str]) -> bool:
    return not names.isdisjoint(code.co_names) or any(_mentions(each, names) for each in _inside(code))


def _runs_at_once(code: CodeType) -> bool:
    """A class's body, or a comprehension."""
    return not code.co_flags & IS_FUNCTION or code.co_name.startswith("<") and code.co_name != "<lambda>"


def _run_by_calling(code: CodeType) -> list[CodeType]:
    return [code] if code.co_flags & IS_FUNCTION else [each for each in _inside(code) if each.co_name in CONSTRUCTORS]
