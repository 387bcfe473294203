"""Pydantic models whose schemas are built at their first use, as those of the vendors' SDKs are.

That takes longer than the rest of a model call, so a template builds the ones that runs have used.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def find_built() -> list[str]:
    """Each as `module:Class`."""
    base: Any = getattr(sys.modules.get("pydantic.main"), "BaseModel", None)
    models: list[Any] = type.__subclasses__(base) if hasattr(base, "model_rebuild") else []
    for model in models:
        models += type.__subclasses__(model)
    built = (model for model in models if model.__dict__.get("__pydantic_complete__") and model.model_config.get("defer_build"))
    return list({f"{model.__module__}:{model.__qualname__}": None for model in built})


def build(name: str) -> None:
    module, _, model = name.partition(":")
    getattr(sys.modules[module], model).model_rebuild()
