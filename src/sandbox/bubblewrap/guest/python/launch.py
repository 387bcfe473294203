"""A cold sandbox's first script. Its work is in modules, whose bytecode is cached."""

import gc
import sys

# Python has put this folder first.
sys.path.append(sys.path.pop(0))

import _pawl_channel as channel  # noqa: E402
import _pawl_folder as folder  # noqa: E402
import _pawl_handover as handover  # noqa: E402
import _pawl_launcher as launcher  # noqa: E402
import _pawl_learning as learning  # noqa: E402

folder.fill()
handover.greet(channel.decode(sys.argv[1]))
learning.install()
gc.freeze()
launcher.run()
