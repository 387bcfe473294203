"""The script that a relay starts. Its work is in modules, whose bytecode is cached."""

import gc
import os
import sys

# Python has put this folder first.
sys.path.append(sys.path.pop(0))

import _pawl_channel as channel  # noqa: E402
import _pawl_folder as folder  # noqa: E402
import _pawl_launcher as launcher  # noqa: E402

if "--copy" in sys.argv:
    folder.fill()
gc.freeze()
os.write(channel.DESCRIPTOR, b"\n")
launcher.run()
