"""Leaves the code around a step the same clocks, random values and order, whether the step is run or remembered."""

from __future__ import annotations

import sys

import _pawl_generators as generators
import _pawl_strands as strands
import _pawl_tape as tape
from _pawl_turns import Turn


class StepStrand:
    def __init__(self, is_run: bool) -> None:
        strand = strands.spawn("step")
        self._name, self._outer = strand.name, strands.enter(strand)
        self._changes = tape.track(f"s{strand.name}")
        if is_run:
            self._before = generators.save_shared()
        elif changed := self._changes.next(str)[0]:
            generators.restore_shared(changed)

    def finish(self) -> None:
        if (after := generators.save_shared()) != self._before:
            self._changes.next(lambda: after)

    def leave(self) -> None:
        strands.enter(self._outer)

    def wait_for_turn(self) -> None:
        if tape.is_recording:
            Turn(self._name).wait(exact=True)

    async def await_turn(self) -> None:
        asyncio = sys.modules.get("asyncio")
        if not tape.is_recording or not (loop := asyncio and asyncio._get_running_loop()):
            return self.wait_for_turn()
        turn, come = Turn(self._name), loop.create_future()
        try:
            turn.ask_in(loop, 0, True, lambda: come.done() or come.set_result(None))
            await come
        finally:
            turn.withdraw()
