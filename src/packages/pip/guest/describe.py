"""Reads requirements with pip's own parser, and judges their markers for this sandbox."""

import importlib
from typing import Any

import pawl

requirements: Any = importlib.import_module("pip._vendor.packaging.requirements")


def describe(text: str) -> dict[str, object]:
    try:
        parsed = requirements.Requirement(text)
        applies: bool = not parsed.marker or parsed.marker.evaluate({"extra": ""})
    except (ValueError, RecursionError) as error:
        return {"error": str(error).splitlines()[0]}
    return {"name": parsed.name, "extras": sorted(parsed.extras), "range": str(parsed.specifier), "applies": applies}


pawl.output([describe(text) for text in pawl.params["texts"]])
