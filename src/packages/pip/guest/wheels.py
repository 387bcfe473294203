"""Chooses among a package's wheels, by pip's own rules for names, versions and tags."""

import functools
import importlib
from typing import Any, NamedTuple

import mirror

_tags: Any = importlib.import_module("pip._vendor.packaging.tags")
_utils: Any = importlib.import_module("pip._vendor.packaging.utils")

_WORST_FIRST: list[object] = [*_tags.sys_tags()][::-1]
_RANKS = {tag: rank for rank, tag in enumerate(_WORST_FIRST)}


class Wheel(NamedTuple):
    file: str
    url: str


def normalize(name: str) -> str:
    return _utils.canonicalize_name(name)


@functools.cache
def releases_of(name: str) -> dict[Any, Wheel]:
    """The wheel of each version that suits this interpreter best. The highest version comes first."""
    usable: list[tuple[Any, int, Any, Wheel]] = []
    for file, url in mirror.wheels_of(name).items():
        try:
            _, version, build, tags = _utils.parse_wheel_filename(file)
        except ValueError:
            continue
        if ranks := [_RANKS[tag] for tag in tags if tag in _RANKS]:
            usable.append((version, max(ranks), build, Wheel(file, url)))
    best = {version: wheel for version, _, _, wheel in sorted(usable)}
    return dict(reversed(best.items()))
