"""Loads the modules that passed their trial into a template, and shelves them."""

from __future__ import annotations

import os
import sys

import _pawl_launcher as launcher
from _pawl_loads import new_facts
from _pawl_shelf import Shelf
from _pawl_traces import holdings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _pawl_trial import Findings


def preload(findings: Findings) -> Shelf:
    before = holdings()
    launcher.set_up_interpreter()
    facts, variables, known = findings["facts"], dict(os.environ), set(sys.modules)
    for step in findings["steps"]:
        __import__(step)
        for name in sys.modules.keys() - known - facts.keys():
            facts[name] = new_facts(step)
            facts[step]["needs"].add(name)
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
    return Shelf({name: each for name, each in facts.items() if name not in known}, findings["refusals"], findings["copies"])
