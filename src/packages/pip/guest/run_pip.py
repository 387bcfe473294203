"""Runs pip's command line."""

import subprocess
import sys

sys.exit(subprocess.run([sys.executable, "-m", "pip", *sys.argv[1:]]).returncode)
