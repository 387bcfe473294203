"""Runs on an author's own machine. It says which interpreter this is, and how a build would start the working copy."""

import json
import sys
import sysconfig

found: "dict[str, object]" = {
    "executable": sys.executable,
    "version": list(sys.version_info[:2]),
    "packages": sysconfig.get_path("purelib"),
}
if sys.version_info >= (3, 10) and (asked := json.load(sys.stdin)):
    import ast

    from _pawl_start import Start

    try:
        tree = ast.parse(asked["text"])
    except SyntaxError:
        # The run reports it, with its place.
        tree = ast.parse("")
    found["start"] = Start(asked["entry"], dict.fromkeys(asked["paths"], tree), asked["roots"], asked["functions"]).plan()
print(json.dumps(found))
