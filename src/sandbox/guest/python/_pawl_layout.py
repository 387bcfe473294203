"""Where things are. In a sandbox they never move, so a child finds them with no variable. Outside one, variables say."""

import os
import sys

CODE = os.environ.get("PAWL_GUEST_CODE", "/agent")
# What was compiled of it.
BUILD = os.environ.get("PAWL_GUEST_BUILD", CODE)
LAYER = "/site-packages"
KIT = os.path.dirname(__file__)
# Where an interpreter that the agent starts finds the launch.
LAUNCH_FILE = os.environ.get("PAWL_GUEST_LAUNCH_FILE", "/dev/shm/.pawl-launch.json")
CERTIFICATE_FILE = os.environ.get("PAWL_GUEST_CERTIFICATE_FILE", "/etc/ssl/certs/ca-certificates.crt")
GATEWAY_PORT = int(os.environ.get("PAWL_GUEST_PORT", 47100))
IS_IN_SANDBOX = "PAWL_GUEST_CODE" not in os.environ

# A working copy may hold its virtual environment, and even the whole interpreter.
_NOT_CODE = tuple(f"{prefix}/" for prefix in (sys.prefix, sys.base_prefix) if prefix.startswith(f"{CODE}/"))


def as_in_sandbox(file: str) -> str:
    """The path that a source file has in a sandbox, by which a journal knows it."""
    if IS_IN_SANDBOX:
        return file
    if f"{LAYER}/" in file:
        return LAYER + file[file.index(f"{LAYER}/") + len(LAYER) :]
    return f"/agent{file[len(CODE) :]}" if file.startswith(f"{CODE}/") and not file.startswith(_NOT_CODE) else file
