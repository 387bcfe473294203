"""A template's first script."""

import sys

# Python has put this folder first.
sys.path.append(sys.path.pop(0))

import _pawl_folder  # noqa: E402, F401  # pyright: ignore[reportUnusedImport]
import _pawl_handover  # noqa: E402, F401  # pyright: ignore[reportUnusedImport]
import _pawl_launcher  # noqa: E402, F401  # pyright: ignore[reportUnusedImport]
import _pawl_learning  # noqa: E402, F401  # pyright: ignore[reportUnusedImport]

as_in_a_cold_start = set(sys.modules)

from _pawl_template import main  # noqa: E402

# An agent may have a `signal.py` of its own, so what only the template needs is forgotten.
for name in set(sys.modules) - as_in_a_cold_start:
    del sys.modules[name]

main(sys.argv[1])
