"""Runs at the start of any interpreter that an agent starts, whatever variables that was given."""

import site
import sys

import _pawl_interpreter as interpreter
import _pawl_project as project

interpreter.adapt()
site.addsitedir(interpreter.LAYER)
plan = project.read_plan() or {"first": [], "last": []}
sys.path += [*plan["first"], interpreter.CODE, *plan["last"]]
