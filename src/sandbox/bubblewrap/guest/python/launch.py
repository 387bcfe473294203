"""A cold sandbox's first script. Its work is in modules, whose bytecode is cached."""

import gc
import sys

# Python has put this folder first.
sys.path.append(sys.path.pop(0))

import _pawl_channel as channel  # noqa: E402
import _pawl_handover as handover  # noqa: E402

# The server takes them while the rest loads.
ipc = handover.greet(channel.decode(sys.argv[1]))

import _pawl_folder as folder  # noqa: E402
import _pawl_launcher as launcher  # noqa: E402
import _pawl_learning as learning  # noqa: E402

folder.fill()
learning.install()
handover.await_hang_up(ipc)
gc.freeze()
launcher.run()
