"""The generators behind `random` and `numpy.random`: one for each strand, until the agent seeds the shared one."""

from __future__ import annotations

import _pawl_entropy as entropy
import _pawl_strands as strands
from _pawl_hooks import after_import, replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _pawl_hooks import Function

NUMPY = "numpy.random"
MANAGERS = ("seed", "getstate", "setstate", "get_state", "set_state", "get_bit_generator", "set_bit_generator")
# A strand's generator is seeded by place for each of its first draws, and then once in a block, to keep long loops quick.
DRAWS_BY_PLACE, BLOCK = 1000, 4096

_by_module: dict[str, Generators] = {}
on_unseeded: Function | None = None
"""While modules are loaded ahead of a run, it gets each new `Random` that the run will have to seed."""


class Generators:
    def __init__(self, module: Any) -> None:
        self.name: str = module.__name__
        self.shared = module.random.__self__
        self.is_seeded = False
        _by_module[self.name] = self
        members: dict[str, Any] = module.__dict__.copy()
        for name, member in members.items():
            if name in MANAGERS:
                replace(module, name, self._managing(member, reseeds=name == "seed"))
            elif getattr(member, "__self__", None) is self.shared:
                replace(module, name, self._drawing(name))
        self.seed_shared()

    def seed_shared(self) -> None:
        """scipy and scikit-learn reach numpy's directly."""
        if entropy.keys and not self.is_seeded:
            self._seed(self.shared, self.name)

    def _seed(self, generator: Any, stream: str = "") -> None:
        drawn = entropy.draw(32, stream)
        generator.seed(memoryview(drawn).cast("I").tolist() if self.name == NUMPY else int.from_bytes(drawn, "big"))

    def _drawing(self, method: str) -> Function:
        def draw(*args: Any, **kwargs: Any) -> Any:
            generator = self.shared if self.is_seeded or not entropy.keys else self._of_strand()
            return getattr(generator, method)(*args, **kwargs)

        return draw

    def _managing(self, method: Function, reseeds: bool) -> Function:
        def manage(*args: Any, **kwargs: Any) -> Any:
            if entropy.keys:
                self.is_seeded = not reseeds or any(each is not None for each in (*args, *kwargs.values()))
                if not self.is_seeded:
                    return self._seed(self.shared)
            return method(*args, **kwargs)

        return manage

    def _of_strand(self) -> Any:
        own = strands.current().generators
        generator, count = own.get(self) or (type(self.shared)(0), 0)
        own[self] = generator, count + 1
        if count < DRAWS_BY_PLACE or count % BLOCK == 0:
            self._seed(generator)
        return generator


def seed_shared() -> None:
    for generators in _by_module.values():
        generators.seed_shared()


def shared_of(module: str) -> Any:
    return _by_module[module].shared


def any_is_seeded() -> bool:
    return any(each.is_seeded for each in _by_module.values())


def save_shared() -> str:
    """The state of the shared generators that are in use. A step that is not run again has to leave them as it did."""
    used = {name: (each.is_seeded, each.shared) for name, each in _by_module.items() if each.is_seeded or name == NUMPY}
    return __import__("pickle").dumps(used).hex() if used else ""


def restore_shared(saved: str) -> None:
    for name, (is_seeded, source) in __import__("pickle").loads(bytes.fromhex(saved)).items():
        generators = _by_module[name]
        generators.is_seeded = is_seeded
        generators.shared.__setstate__(source.__getstate__())


def draw_seed(stream: str = "") -> int:
    return int.from_bytes(entropy.draw(32, stream), "big")


def install() -> None:
    after_import("random", _patch_random)
    after_import(NUMPY, Generators)


def _patch_random(random: Any) -> None:
    Generators(random)
    seed = random.Random.seed

    def seed_from_stream(self: Any, a: Any = None, version: int = 2) -> None:
        if a is None and on_unseeded:
            seed(self)
            return on_unseeded(self)
        seed(self, draw_seed() if a is None and entropy.keys else a, version)

    random.Random.seed = seed_from_stream
