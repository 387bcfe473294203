"""Runs pip, and then compiles whatever it installed."""

import compileall
import py_compile
import runpy
import sys

import pawl

try:
    runpy.run_module("pip", run_name="__main__")
except SystemExit as ending:
    if ending.code:
        raise

if target := pawl.params.get("compile"):
    # Bytecode that is never compared with its source stays valid when the layer is unpacked elsewhere.
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    compileall.compile_dir(target, ddir=pawl.params["mountedAt"], quiet=2, invalidation_mode=unchecked)
sys.exit(0)
