"""Where things are. In a sandbox they never move, so a child finds them with no variable. Outside one, variables say."""

import os

CODE = os.environ.get("PAWL_GUEST_CODE", "/agent")
LAYER = os.environ.get("PAWL_GUEST_LAYER", "/site-packages")
KIT = os.path.dirname(__file__)
# Where an interpreter that the agent starts finds the launch.
LAUNCH_FILE = os.environ.get("PAWL_GUEST_LAUNCH_FILE", "/dev/shm/.pawl-launch.json")
CERTIFICATE_FILE = os.environ.get("PAWL_GUEST_CERTIFICATE_FILE", "/etc/ssl/certs/ca-certificates.crt")
GATEWAY_PORT = int(os.environ.get("PAWL_GUEST_PORT", 47100))
