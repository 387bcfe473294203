"""Loads the modules that passed their trial into a template, and shelves them."""

from __future__ import annotations

import os
import sys

import _pawl_generators as generators
import _pawl_launcher as launcher
from _pawl_entropy import kernel_bytes
from _pawl_loads import new_facts
from _pawl_loggers import EarlyLoggers
from _pawl_models import build
from _pawl_patches import PackagePatches
from _pawl_shelf import Shelf
from _pawl_strands import Place
from _pawl_traces import holdings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _pawl_trial import Findings

# Of Python's allocator for small objects.
BLOCK_STEP, LARGEST_BLOCK, POOL_BYTES = 16, 512, 16 * 1024
EMPTY_BYTES = sys.getsizeof(b"")
MAX_PLUGS = 500_000


def plug_holes() -> list[object]:
    """Takes the free blocks among the template's objects. A run that used one would have to copy the page around it."""
    plugs: list[object] = []
    for size in range(EMPTY_BYTES + 15, LARGEST_BLOCK + 1, BLOCK_STEP):
        in_a_row = 0
        # Only a new pool gives so many neighbours.
        while in_a_row * size < POOL_BYTES * 0.9 and len(plugs) < MAX_PLUGS:
            plugs.append(bytes(size - EMPTY_BYTES))
            in_a_row = in_a_row + 1 if id(plugs[-1]) - id(plugs[len(plugs) - 2]) == size else 0
    return plugs


def preload(findings: Findings) -> Shelf:
    before = holdings()
    launcher.set_up_interpreter()
    facts, variables, known = findings["facts"], dict(os.environ), set(sys.modules)
    unseeded: list[tuple[Any, Place]] = []

    def keep(generator: Any) -> None:
        unseeded.append((generator, Place()))

    generators.on_unseeded = keep
    watch = PackagePatches()
    for step in findings["steps"]:
        __import__(step)
        for name in sys.modules.keys() - known - facts.keys():
            facts[name] = new_facts(step)
            facts[step]["needs"].add(name)
    patches = watch.finish()
    generators.on_unseeded = None
    for model in findings["models"]:
        build(model)
    if ssl := sys.modules.get("ssl"):
        # OpenSSL sets its algorithms up for the first context.
        ssl.create_default_context()
        # It tells a fork by the process's id, and a run's own first child has the same id as the template.
        os.register_at_fork(after_in_child=lambda: ssl.RAND_add(kernel_bytes(32), 32))
    if holdings() != before:
        sys.exit("A package kept something open at import that it had not kept in a trial.")
    # The shelf sets a module's variables when a run imports it.
    for name, _ in os.environ.items() ^ variables.items():
        if name in variables:
            os.environ[name] = variables[name]
        else:
            del os.environ[name]
    # It has seen the working folder empty.
    sys.path_importer_cache.pop(launcher.CODE, None)
    # The shelf takes `logging` away too.
    loggers = EarlyLoggers(logging) if (logging := sys.modules.get("logging")) else None
    shelf = Shelf({name: each for name, each in facts.items() if name not in known}, findings, unseeded, patches)
    if loggers:
        loggers.shelf, shelf.on_import = shelf, loggers.show
    return shelf
