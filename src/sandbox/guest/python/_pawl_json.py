"""Finds what JSON would change or lose in a value, before it is sent."""

from __future__ import annotations

MAX_DEPTH = 100
MAX_EXACT_INTEGER = 2**53 - 1


def find_loss(value: object, path: str, depth: int = 0) -> str | None:
    if value is None or isinstance(value, (str, bool)):
        return None
    if isinstance(value, int):
        return None if abs(value) <= MAX_EXACT_INTEGER else f"{path} is too large for JSON to hold exactly. Send it as a string."
    if isinstance(value, float):
        return None if value - value == 0 else f"{path} is {value}, which JSON cannot hold."
    if depth >= MAX_DEPTH:
        return f"{path} is nested more than {MAX_DEPTH} deep, or holds itself."
    if isinstance(value, dict):
        mapping: dict[object, object] = value  # pyright: ignore[reportUnknownVariableType]
        for key, item in mapping.items():
            if not isinstance(key, str):
                return f"{path} has the key {key!r}, and JSON keys are strings."
            if loss := find_loss(item, f"{path}.{key}", depth + 1):
                return loss
        return None
    if isinstance(value, (list, tuple)):
        items: list[object] | tuple[object, ...] = value  # pyright: ignore[reportUnknownVariableType]
        for index, item in enumerate(items):
            if loss := find_loss(item, f"{path}[{index}]", depth + 1):
                return loss
        return None
    return f"{path} is a {type(value).__name__}, which JSON cannot hold."
