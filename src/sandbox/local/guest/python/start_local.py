"""The script that starts a working copy, in its author's own interpreter."""

import os
import sys

import _pawl_bytecode as bytecode
import _pawl_channel as channel
import _pawl_detour as detour
import _pawl_launcher as launcher
from _pawl_layout import CODE

# `sitecustomize` has done so, unless an interpreter has one built in.
detour.install()
bytecode.install()
# The launcher then leaves the interpreter as its author has set it up. The kit stays on the path, through PYTHONPATH.
sys.path[0] = CODE
os.write(channel.DESCRIPTOR, b"\n")
launcher.run()
