"""Runs at the start of any interpreter that an agent starts, whatever variables that was given."""

import site
import sys

import _pawl_interpreter as interpreter

interpreter.adapt()
site.addsitedir(interpreter.LAYER)
sys.path.append(interpreter.CODE)
