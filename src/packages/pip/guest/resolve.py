"""Picks a wheel for each requirement, and for all that those need.

It drives the resolver that pip does. pip's own command cannot prefer a locked version, and its time grows with the
square of the number of packages.
"""

from __future__ import annotations

import functools
import importlib
import platform
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from email.message import Message
from email.parser import BytesHeaderParser
from typing import Any, NamedTuple

import mirror
import pawl
from wheels import Wheel, normalize, releases_of

resolvelib: Any = importlib.import_module("pip._vendor.resolvelib")
Requirement: Any = importlib.import_module("pip._vendor.packaging.requirements").Requirement
SpecifierSet: Any = importlib.import_module("pip._vendor.packaging.specifiers").SpecifierSet

MAX_ROUNDS = 200_000
SCRATCH = "/work/read.whl"
PYTHON = platform.python_version().rstrip("+")

locked: dict[str, list[str]] = pawl.params["locked"]
constraints = [Requirement(text) for text in pawl.params["constraints"]]


class Need(NamedTuple):
    """A package with extras is resolved as one of its own, which needs the plain one at the same version."""

    name: str
    extras: frozenset[str]
    specifier: Any
    versions: frozenset[Any]


class Choice(NamedTuple):
    name: str
    extras: frozenset[str]
    version: Any

    @property
    def wheel(self) -> Wheel:
        return releases_of(self.name)[self.version]


def need_of(requirement: Any) -> Need:
    name, specifier = normalize(requirement.name), requirement.specifier
    for constraint in constraints:
        if normalize(constraint.name) == name and applies(constraint, [""]):
            specifier &= constraint.specifier
    versions = frozenset(each for each in releases_of(name) if specifier.contains(each, prereleases=True))
    return Need(name, frozenset(map(normalize, requirement.extras)), specifier, versions)


def applies(requirement: Any, extras: Iterable[str]) -> bool:
    return not requirement.marker or any(requirement.marker.evaluate({"extra": extra}) for extra in extras)


@functools.cache
def metadata_of(wheel: Wheel) -> Message:
    mirror.download(wheel.url, SCRATCH)
    with zipfile.ZipFile(SCRATCH) as archive:
        path = next(each for each in archive.namelist() if each.endswith(".dist-info/METADATA") and each.count("/") == 1)
        return BytesHeaderParser().parsebytes(archive.read(path))


@functools.cache
def suits_python(wheel: Wheel) -> bool:
    wanted = metadata_of(wheel).get("Requires-Python", "")
    try:
        if SpecifierSet(wanted).contains(PYTHON, prereleases=True):
            return True
    except ValueError:
        return True
    print(f"{wheel.file} needs Python {wanted}, and this is {PYTHON}.")
    return False


class Provider(resolvelib.AbstractProvider):
    def __init__(self) -> None:
        self.order: dict[str, int] = {}

    def identify(self, requirement_or_candidate: Need | Choice) -> str:
        name, extras = requirement_or_candidate[:2]
        return f"{name}[{','.join(sorted(extras))}]" if extras else name

    def get_preference(self, identifier: str, **_: object) -> tuple[bool, int]:
        return identifier.partition("[")[0] not in locked, self.order.setdefault(identifier, len(self.order))

    def find_matches(
        self, identifier: str, requirements: Mapping[str, Iterator[Need]], incompatibilities: Mapping[str, Iterator[Choice]]
    ) -> Callable[[], Iterator[Choice]]:
        needs = list(requirements[identifier])
        name, extras = needs[0][:2]
        needs += requirements.get(name, ()) if extras else ()
        refused = {choice.version for choice in incompatibilities[identifier]}
        versions = [each for each in releases_of(name) if each not in refused and all(each in need.versions for need in needs)]
        wants_prereleases = any(need.specifier.prereleases for need in needs)
        versions.sort(key=lambda each: (str(each) not in locked.get(name, ()), each.is_prerelease and not wants_prereleases))
        return lambda: (Choice(name, extras, each) for each in versions if suits_python(releases_of(name)[each]))

    def is_satisfied_by(self, requirement: Need, candidate: Choice) -> bool:
        return candidate.version in requirement.versions

    def get_dependencies(self, candidate: Choice) -> list[Need]:
        name, extras, version = candidate
        metadata = metadata_of(candidate.wheel)
        # A marker spells an extra as its package does.
        spelled = [each for each in metadata.get_all("Provides-Extra", []) if normalize(each) in extras]
        listed = map(Requirement, metadata.get_all("Requires-Dist", []))
        needs = [need_of(each) for each in listed if applies(each, ["", *extras, *spelled])]
        plain = Need(name, frozenset(), SpecifierSet(f"=={version}"), frozenset([version]))
        return [plain, *needs] if extras else needs


def explain(need: Need, parent: Choice | None) -> str:
    who = f"{parent.name} {parent.version}" if parent else "The agent"
    offered = ", ".join(map(str, releases_of(need.name))) or "none for this Python"
    return f"{who} needs {need.name}{need.specifier}. Allowed: {offered}."


try:
    wanted = [need_of(Requirement(text)) for text in pawl.params["wanted"]]
    result = resolvelib.Resolver(Provider(), resolvelib.BaseReporter()).resolve(wanted, max_rounds=MAX_ROUNDS)
except resolvelib.ResolutionImpossible as error:
    failure: Any = error  # pyright: ignore[reportUnknownVariableType]
    sys.exit("\n".join(dict.fromkeys(explain(*cause) for cause in failure.causes)))
pawl.output([choice.wheel.file for choice in result.mapping.values()])
