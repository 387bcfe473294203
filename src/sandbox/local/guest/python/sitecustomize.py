"""Runs at the start of every Python that a local run starts."""

import _pawl_detour

_pawl_detour.install()
