"""A cold sandbox's first script. Its work is in a module, whose bytecode is cached."""

import sys

sys.path.append("/pawl")

from _pawl_launcher import start_cold  # noqa: E402

start_cold()
