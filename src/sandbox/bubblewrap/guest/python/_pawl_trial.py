"""Tries each module in a sandbox that is thrown away, to find those that a template can load for its runs.

Each is tried in a fork. If it passes, the fork goes on to the next module. If not, its parent does.
"""

from __future__ import annotations

import marshal
import os
import select
import signal
import sys

import _pawl_launcher as launcher
from _pawl_cell import Cell
from _pawl_confine import Confinement, fork_into
from _pawl_loads import Loads
from _pawl_models import build
from _pawl_traces import Traces, data_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn, TypedDict

    from _pawl_draws import Member
    from _pawl_loads import Facts

    class Findings(TypedDict):
        steps: list[str]
        """The modules to import, which import all the others."""
        models: list[str]
        facts: dict[str, Facts]
        refusals: dict[str, str]
        copies: list[tuple[Member, Member]]

    Verdict = tuple[list[str], str]
    """The modules that were loading, outermost first, and what the last of them does."""

MAX_SECONDS_EACH = 30
SHARE_OF_MEMORY = 0.9
TOO_SLOW = f"takes more than {MAX_SECONDS_EACH} s"


def try_out(plan: dict[str, Any], confinement: Confinement) -> Findings | str:
    """Gives the reason instead, if no module at all can be loaded ahead."""
    if not plan["modules"] and not os.path.isdir(launcher.LAYER):
        return {"steps": [], "models": [], "facts": {}, "refusals": {}, "copies": []}
    results, report = os.pipe()
    if maker := os.fork():
        os.close(report)
        with open(results, "rb") as file:
            found = file.read(int.from_bytes(file.read(4), "big"))
        os.kill(maker, signal.SIGUSR1)
        os.waitpid(maker, 0)
        return marshal.loads(found) if found else "The trial of its packages did not finish."
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
        # The cell's process 1 inherits this, and so reaps the forks that have handed over.
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        cell = Cell(plan["scratch"])
        namespaces = cell.open_namespaces()
        if fork_into(namespaces):
            os.close(report)
            signal.sigwait({signal.SIGUSR1})
            cell.destroy()
            # It raises once they have all gone.
            os.wait()
        else:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGUSR1})
            confinement.enter(namespaces)
            findings: Any = Trial(plan).run()
            found = marshal.dumps(findings)
            with open(report, "wb") as file:
                file.write(len(found).to_bytes(4, "big") + found)
    finally:
        os._exit(0)


class Trial:
    def __init__(self, plan: dict[str, Any]) -> None:
        self.plan = plan
        self.traces = Traces(list(plan["scratch"]))
        self.causes: dict[str, Verdict] = {}
        self.looks_closely = False
        self.loads: Loads | None = None
        self.verdicts = -1

    def run(self) -> Findings | str:
        if verdict := self.attempt(launcher.set_up_interpreter):
            return f"It comes after a package's .pth file that {verdict[1]}."
        self.traces.watches_path = True
        loads = self.loads = Loads(self.refuse, self.on_edge)
        loads.install()
        steps: list[str] = []
        for place, name in enumerate(self.plan["modules"]):
            loads.changing = set(self.plan["changes"] if place >= self.plan["leading"] else ())
            if name not in sys.modules and not self.is_refused(name) and self.passes(name):
                steps.append(name)
        models = [name for name in self.plan["models"] if self.can_build(name, loads)]
        copies = loads.draws.copies()
        return {"steps": steps, "models": models, "facts": loads.facts, "refusals": self.refusals(), "copies": copies}

    def can_build(self, model: str, loads: Loads) -> bool:
        module = model.partition(":")[0]
        # What the building imports is put down to the model's module.
        loads.loading = [module]
        return module in sys.modules and not self.attempt(lambda: build(model))

    def passes(self, name: str) -> bool:
        if not (verdict := self.attempt(lambda: __import__(name))):
            return True
        if not verdict[0] and verdict[1] != TOO_SLOW:
            # Only by looking after each module, which is slow, can a trace be put down to one.
            self.looks_closely = True
            verdict = self.attempt(lambda: __import__(name))
            self.looks_closely = False
            if not verdict:
                return True
        loading, deed = verdict[0] or [name], verdict[1]
        cause = self.causes.get(loading[-1], (loading, deed))
        self.causes.update(dict.fromkeys(loading, cause))
        return False

    def attempt(self, step: Callable[[], object]) -> Verdict | None:
        """Returns None in the fork, or a verdict in its parent."""
        answers, self.verdicts = os.pipe()
        if fork := os.fork():
            os.close(self.verdicts)
            is_in_time = select.select([answers], [], [], MAX_SECONDS_EACH)[0]
            answer = os.read(answers, 1 << 16) if is_in_time else marshal.dumps((list[str](), TOO_SLOW))
            if answer == b".":
                os._exit(0)
            os.close(answers)
            os.kill(fork, signal.SIGKILL)
            os.waitpid(fork, 0)
            self.traces.clear()
            return marshal.loads(answer) if answer else ([], "ends the process")
        os.close(answers)
        self.traces.begin()
        try:
            step()
        except BaseException as error:
            self.refuse(f"raises {type(error).__name__} ({str(error)[:200]})")
        self.look_for_traces()
        if data_bytes() > self.plan["memoryBytes"] * SHARE_OF_MEMORY:
            self.refuse("takes more memory than a template has left")
        os.write(self.verdicts, b".")
        os.close(self.verdicts)
        return None

    def on_edge(self, name: str) -> None:
        if name in self.causes:
            self.refuse("")
        if self.looks_closely:
            self.look_for_traces()

    def look_for_traces(self) -> None:
        if trace := self.traces.find(self.loads.changing if self.loads else set()):
            self.refuse(trace)

    def refuse(self, deed: str) -> NoReturn:
        os.write(self.verdicts, marshal.dumps((self.loads.loading if self.loads else [], deed)))
        os._exit(0)

    def is_refused(self, name: str) -> bool:
        return bool(name) and (name in self.causes or self.is_refused(name.rpartition(".")[0]))

    def refusals(self) -> dict[str, str]:
        """For each module that is at fault, and for each package that it takes along."""
        return {
            name: f"As it loads, it {deed}." if name == loading[-1] else f"It imports {loading[-1]}. As that loads, it {deed}."
            for name, (loading, deed) in self.causes.items()
            if name == loading[-1] or "." not in name
        }
