"""A cold sandbox's first script. Its work is in a module, whose bytecode is cached."""

import sys

# Python has put this folder first.
sys.path.append(sys.path.pop(0))

from _pawl_launcher import start_cold  # noqa: E402

start_cold()
