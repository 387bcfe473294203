"""Makes this process one that a later attempt can repeat, and that repeats the earlier ones."""

from __future__ import annotations

import _thread
import atexit
import os

import _pawl_archives as archives
import _pawl_clock as clock
import _pawl_entropy as entropy
import _pawl_generators as generators
import _pawl_strands as strands
import _pawl_tape as tape
import _pawl_timers as timers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HASH_SEED = "hashSeed"

_is_installed = False
_forking: dict[int, tuple[strands.Strand, int]] = {}


def install() -> None:
    """It has to come before any package, since those keep the functions that they find."""
    global _is_installed
    if not _is_installed:
        _is_installed = True
        for part in strands, tape, clock, entropy, generators, timers, archives:
            part.install()


def begin(opening: dict[str, Any], script: str) -> None:
    install()
    strands.enter(strands.Strand("main", script))
    strands.shifts.update(opening.get("shifts", {}))
    clock.begin(opening["tracks"], opening.get("startedAtMs"))
    if not opening["tracks"].pop(HASH_SEED, None):
        tape.keep(HASH_SEED, int(os.environ["PYTHONHASHSEED"]))
    tape.begin(opening["tracks"], opening["replaying"])
    entropy.keys.update(opening["keys"])
    entropy.attempt = opening["attempt"]
    generators.seed_shared()
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork)
    atexit.register(tape.flush_at_exit)


def _before_fork() -> None:
    child = strands.spawn("process")
    attempt, _ = tape.track(tape.RANDOM + child.name).next(lambda: entropy.attempt)
    _forking[_thread.get_ident()] = child, attempt
    tape.flush()


def _after_fork() -> None:
    child, entropy.attempt = _forking[_thread.get_ident()]
    # An import names the same place in every process.
    entropy.keys[str(entropy.attempt)] += child.name
    tape.leave()
    strands.enter(child)
    generators.seed_shared()
