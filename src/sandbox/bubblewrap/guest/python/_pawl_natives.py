"""Native modules that a run has to load anew, although its template has them.

A process initializes such a file only once, and that instance is tied to the template's copy of its package.
"""

from __future__ import annotations

import _imp
import os

from _pawl_launcher import LAYER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# These register their classes for the whole process, and refuse to do so twice.
BINDERS = (b"__pybind11_internals", b"__nb_internals")

_create = _imp.create_dynamic
_files: set[str] = set()


def load_from_copy(file: object) -> bool:
    """Has the next import of this file load a copy, which the system takes for another library. False if it cannot."""
    if not isinstance(file, str) or not file.startswith(LAYER):
        return False
    with open(file, "rb") as original:
        content = original.read()
    if any(binder in content for binder in BINDERS):
        return False
    _files.add(file)
    _imp.create_dynamic = _create_from_copy
    return True


def _create_from_copy(spec: Any, *rest: Any) -> Any:
    if (file := spec.origin) not in _files:
        return _create(spec, *rest)
    spec.origin = copy = f"/tmp/.{spec.name}.{os.getpid()}.so"
    try:
        with open(file, "rb") as source, open(copy, "wb") as target:
            target.write(source.read())
        module = _create(spec, *rest)
    finally:
        spec.origin = file
        os.unlink(copy)
    module.__file__ = file
    return module
