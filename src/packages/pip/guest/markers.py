"""Gives this sandbox's value for each variable of a marker, as PEP 508 defines it."""

import os
import platform
import sys

import pawl

major, minor, micro, level, serial = sys.implementation.version
pawl.output(
    {
        "implementation_name": sys.implementation.name,
        "implementation_version": f"{major}.{minor}.{micro}" + ("" if level == "final" else f"{level[0]}{serial}"),
        "os_name": os.name,
        "platform_machine": platform.machine(),
        "platform_python_implementation": platform.python_implementation(),
        "platform_release": platform.release(),
        "platform_system": platform.system(),
        "platform_version": platform.version(),
        "python_full_version": platform.python_version().rstrip("+"),
        "python_version": ".".join(platform.python_version_tuple()[:2]),
        "sys_platform": sys.platform,
    }
)
