"""Has source that is compiled here behave as a build's bytecode does."""

from __future__ import annotations

import marshal
from _frozen_importlib_external import SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install() -> None:
    """A set of constants, such as `{"a", "b"}`, can have one order when it is compiled, and another once it was stored."""
    compile_source: Any = SourceFileLoader.source_to_code

    def source_to_code(self: SourceFileLoader, *args: Any, **kwargs: Any) -> Any:
        return marshal.loads(marshal.dumps(compile_source(self, *args, **kwargs)))

    # Tracebacks pass over it, as over the rest of an import's machinery.
    source_to_code.__code__ = source_to_code.__code__.replace(co_filename="<frozen importlib._bootstrap_external>")
    setattr(SourceFileLoader, "source_to_code", source_to_code)
