"""Takes over a warm sandbox whose launch needs a cold start."""

import os
import sys

# Python has put this folder first.
sys.path.append(sys.path.pop(0))

import _pawl_channel as channel  # noqa: E402
import _pawl_launcher as launcher  # noqa: E402

with open(sys.argv[1], encoding="utf-8") as file:
    launch = channel.decode(file.read())
os.unlink(sys.argv[1])
launcher.run(channel.accept_launch(launch))
